#include "call/local.h"

#include "net/cluster.h"

#include <stdlib.h>
#include <string.h>

void local_agree(struct call *call) {
    if (!in_cluster() || call->is_astray) return;
    struct operation *operation = call->operation;
    struct cause *own = operation->cause;
    const pld_status status =
        ranks_agree(own ? error_set(own->status, "%s", own->message) : PLD_OK);
    if (!status || (own && strcmp(own->message, pld_error()) == 0)) return;
    if (own) own->told = true;
    operation->cause = NULL;
    cause_drop(own);
    operation->refused = true;
    operation_fail_as(operation, status, pld_error(), 0);
}

int64_t *local_gather(struct call *call, const int64_t *own, int count) {
    const size_t bytes = (size_t)count * sizeof *own;
    int64_t *all = call_scratch(call, ranks_count(), bytes);
    local_agree(call);
    if (!call_ok(call)) return NULL;
    ranks_gather(all, own, bytes);
    return all;
}

int64_t *local_exchange(struct call *call, const int64_t *words, int64_t *starts) {
    enum { WORD = sizeof *words };
    const int64_t count = ranks_count(), each = count + 1;
    int64_t *lists = call_scratch(call, 4 * each, WORD);
    local_agree(call);
    if (!call_ok(call)) return NULL;
    int64_t *singles = lists, *lengths = lists + each, *out = lists + 2 * each,
            *in = lists + 3 * each;
    for (int64_t i = 0; i <= count; i++) singles[i] = i * WORD, out[i] = starts[i] * WORD;
    for (int64_t i = 0; i < count; i++) lengths[i] = out[i + 1] - out[i];
    ranks_exchange(in + 1, singles, lengths, singles);
    for (int64_t i = 0; i < count; i++) in[i + 1] += in[i];
    int64_t *theirs = call_scratch(call, in[count] / WORD, WORD);
    local_agree(call);
    if (!call_ok(call)) return NULL;
    ranks_exchange(theirs, in, words, out);
    for (int64_t i = 0; i <= count; i++) starts[i] = in[i] / WORD;
    return theirs;
}

struct tally local_tally(struct call *call, int64_t own) {
    struct tally tally = {0};
    int64_t *all = local_gather(call, &own, 1);
    for (int rank = 0; all && rank < ranks_count(); rank++) {
        if (rank == ranks_own()) tally.before = tally.total;
        tally.total += all[rank];
        tally.most = most_of(tally.most, all[rank]);
    }
    return tally;
}

static const struct device *fastest_of(const struct call *call, int rank) {
    const struct device *best = NULL;
    for (const struct device *at = device_at(0); at < device_at(0) + devices_count(); at++)
        if (at->info.rank == rank && place_allows(&call->allowance, at) &&
            (!best || at->speed > best->speed))
            best = at;
    return best ? best : device_host_of(rank);
}

struct distribution *local_distribution(struct call *call, int64_t lines, int64_t *first) {
    struct distribution *blocks = distribution_new(call->operation, PLD_BLOCK, 0, ranks_count());
    int64_t *lengths = local_gather(call, &lines, 1);
    if (!lengths) {
        free(blocks);
        return NULL;
    }
    for (int rank = 0; rank < ranks_count(); rank++) {
        if (rank == ranks_own()) *first = blocks->lines;
        blocks->shares[blocks->count++] = (struct share){fastest_of(call, rank), blocks->lines};
        blocks->lines += lengths[rank];
    }
    return blocks;
}
