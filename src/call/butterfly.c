#include "call/butterfly.h"

#include "call/parcel.h"
#include "net/ranks.h"
#include "task/message.h"

static void send(struct call *call, const struct view *own, int to) {
    message_send(call->operation, parcel_tile(own), to);
}

/* The lower rank's comes first. */
static struct view take_in(struct call *call, struct view own, int from, struct combiner combiner) {
    const struct view theirs = parcel_from(call, &own, from);
    const struct view *lower = from < ranks_own() ? &theirs : &own;
    const struct view *upper = from < ranks_own() ? &own : &theirs;
    if (call_ok(call)) combiner.add(call, combiner.context, lower, upper);
    call_drop(call, upper);
    return *lower;
}

/* The rounds need a power of two. For each rank beyond that, two of the first make a pair, of which
 * the even one takes part for both. */
struct view butterfly_total(struct call *call, struct view own, struct combiner combiner) {
    const int rank = ranks_own();
    int width = 1;
    while (2 * width <= ranks_count()) width *= 2;
    const int pairs = ranks_count() - width;
    const bool is_paired = rank < 2 * pairs;
    if (is_paired && rank % 2) {
        send(call, &own, rank - 1);
        const struct view total = parcel_from(call, &own, rank - 1);
        call_drop(call, &own);
        return total;
    }
    if (is_paired) own = take_in(call, own, rank + 1, combiner);
    const int place = is_paired ? rank / 2 : rank - pairs;
    for (int bit = 1; bit < width; bit *= 2) {
        const int other = place ^ bit, partner = other < pairs ? 2 * other : other + pairs;
        send(call, &own, partner);
        own = take_in(call, own, partner, combiner);
    }
    if (is_paired) send(call, &own, rank + 1);
    return own;
}

struct view butterfly_prefix(struct call *call, struct view own, struct combiner combiner) {
    const int rank = ranks_own();
    for (int reach = 1; reach < ranks_count(); reach *= 2) {
        if (rank + reach < ranks_count()) send(call, &own, rank + reach);
        if (rank >= reach) own = take_in(call, own, rank - reach, combiner);
    }
    return own;
}

struct view butterfly_before(struct call *call, struct view own, struct combiner combiner) {
    const int rank = ranks_own();
    own = butterfly_prefix(call, own, combiner);
    if (rank + 1 < ranks_count()) send(call, &own, rank + 1);
    return rank ? parcel_from(call, &own, rank - 1) : (struct view){0};
}
