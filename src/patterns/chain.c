/* A stretch is the consecutive pieces that one device computes. It first reduces them, which needs
 * nothing from the others, so all devices do that at once. Only the totals then pass along the
 * chain, or between many ranks in rounds; and all devices scan at once too. */
#include "patterns/chain.h"

#include "call/butterfly.h"
#include "call/placement.h"
#include "codelets/scan/scan.h"
#include "net/ranks.h"
#include "patterns/map.h"
#include "patterns/own_part.h"

enum { OUT, X, VECTORS };

struct chain {
    struct scan_argument argument;
    double flops;
    struct map_operand vectors[VECTORS];
    const struct view *guide;
    struct piece part; /* that concerns this rank */
};

struct stretch {
    const struct device *device;
    int64_t first, end;
};

static const struct view no_carry = {.type = PLD_I64};

static struct piece piece_at(const struct chain *chain, int64_t first) {
    const int64_t end = least_of(view_next_cut(&chain->vectors[OUT].view, ROWS, first),
                                 view_next_cut(&chain->vectors[X].view, ROWS, first));
    return (struct piece){{first, 0}, {end - first, 1}};
}

static struct stretch stretch_at(const struct call *call, const struct chain *chain,
                                 int64_t first) {
    struct stretch stretch = {NULL, first, first};
    while (stretch.end < piece_end(chain->part, ROWS)) {
        const struct piece piece = piece_at(chain, stretch.end);
        const struct device *device = call_device_for(call, chain->guide, piece);
        if (stretch.device && stretch.device != device) break;
        stretch.device = device;
        stretch.end += piece.extent[ROWS];
    }
    return stretch;
}

/* A link's operands; see codelets/scan/scan.h. */
struct link {
    struct piece x, out;
    const struct view *carry, *earlier;
    bool first, last;
};

static void submit(struct call *call, const struct chain *chain, const struct device *device,
                   struct link link) {
    struct scan_argument argument = chain->argument;
    argument.first = link.first;
    argument.last = link.last;
    const struct piece_operand operands[SCAN_OPERANDS] = {
        [SCAN_OUT] = {&chain->vectors[OUT].view, link.out, .access = chain->vectors[OUT].access},
        [SCAN_X] = {&chain->vectors[X].view, link.x, .access = PLD_READ},
        [SCAN_CARRY] = whole_operand(link.carry, link.first  ? PLD_WRITE
                                                 : link.last ? PLD_READ
                                                             : PLD_READ_WRITE),
        [SCAN_EARLIER] = whole_operand(link.earlier, PLD_READ)};
    const struct job job = {&scan_kernel, &argument, sizeof argument,
                            chain->flops * (double)link.x.extent[ROWS]};
    piece_submit(call, device, &job, SCAN_OPERANDS, operands);
}

/* The carry through the stretch, given that before it. */
static struct view reduce(struct call *call, const struct chain *chain, struct stretch stretch,
                          const struct view *earlier) {
    const struct view carry =
        call_temporary_vector(call, PLD_I64, SCAN_CARRY_WORDS, stretch.device);
    struct link link = {.carry = &carry, .earlier = &no_carry};
    for (int64_t at = stretch.first; at < stretch.end && call_ok(call); at += link.x.extent[ROWS]) {
        link.x = piece_at(chain, at);
        link.first = at == stretch.first;
        submit(call, chain, stretch.device, link);
    }
    if (earlier->array)
        submit(call, chain, stretch.device, (struct link){.carry = &carry, .earlier = earlier});
    return carry;
}

static void scan(struct call *call, const struct chain *chain, struct stretch stretch,
                 const struct view *earlier) {
    struct view carry = no_carry;
    struct link link = {.carry = &carry};
    for (int64_t at = stretch.first; at < stretch.end && call_ok(call); at += link.x.extent[ROWS]) {
        link.x = link.out = piece_at(chain, at);
        link.first = at == stretch.first;
        link.last = at + link.x.extent[ROWS] == stretch.end;
        link.earlier = link.first ? earlier : &no_carry;
        if (link.first && !link.last)
            carry = call_temporary_vector(call, PLD_I64, SCAN_CARRY_WORDS, stretch.device);
        submit(call, chain, stretch.device, link);
    }
    call_drop(call, &carry);
}

/* ---- By rank. This rank's carries are combined on its host. */

/* later = earlier, and then later; or with `replaces`, just earlier. */
static void prepend(struct call *call, const struct chain *chain, const struct view *later,
                    const struct view *earlier, bool replaces) {
    submit(call, chain, device_main_host(),
           (struct link){.carry = later, .earlier = earlier, .first = replaces});
}

static struct view copy_of(struct call *call, const struct chain *chain, const struct view *carry) {
    const struct view copy =
        call_temporary_vector(call, PLD_I64, SCAN_CARRY_WORDS, device_main_host());
    prepend(call, chain, &copy, carry, true);
    return copy;
}

static void append(struct call *call, const void *chain, const struct view *total,
                   const struct view *more) {
    prepend(call, chain, more, total, false);
    prepend(call, chain, total, more, true);
}

static bool next_stretch(const struct call *call, const struct chain *chain,
                         struct stretch *stretch) {
    const int64_t first = most_of(stretch->end, chain->part.first[ROWS]);
    if (!call_ok(call) || first >= piece_end(chain->part, ROWS)) return false;
    *stretch = stretch_at(call, chain, first);
    return true;
}

static void scan_by_rank(struct call *call, struct chain *chain) {
    chain->part = own_part(call, chain->part, VECTORS, chain->vectors, (struct reach){0});
    struct view carries[MOST_DEVICES] = {0}, total = copy_of(call, chain, &no_carry);
    for (struct stretch stretch = {0}; next_stretch(call, chain, &stretch);) {
        const struct view carry = reduce(call, chain, stretch, &no_carry);
        if (!device_is_local(stretch.device)) continue;
        carries[stretch.device->slot] = carry;
        const struct view copy = copy_of(call, chain, &carry);
        append(call, chain, &total, &copy);
    }
    struct view earlier = butterfly_before(call, total, (struct combiner){append, chain});
    for (struct stretch stretch = {0}; next_stretch(call, chain, &stretch);) {
        const bool is_own = device_is_local(stretch.device);
        scan(call, chain, stretch, is_own && earlier.array ? &earlier : &no_carry);
        if (!is_own) continue;
        const struct view *carry = &carries[stretch.device->slot];
        if (earlier.array) prepend(call, chain, carry, &earlier, false);
        earlier = *carry;
    }
}

void chain_scan(struct call *call, const pld_reducer *op, bool is_exclusive, double flops,
                const struct view *out, const struct view *x) {
    const int64_t length = view_size(out);
    if (!call_ok(call) || !length) return;
    struct chain chain = {{op, .is_exclusive = is_exclusive},
                          flops,
                          .vectors = {{*out, PLD_WRITE, false}, {*x, PLD_READ, false}}};
    if (views_may_overlap(out, x)) {
        if (views_coincide(out, x))
            chain.vectors[OUT].access = PLD_READ_WRITE;
        else
            chain.vectors[X].view = map_snapshot(call, x, x->type, NULL);
    }
    if (!call_ok(call)) return;
    chain.guide = map_guide(VECTORS, chain.vectors);
    chain.part = view_whole(out);
    if (ranks_count() > 2 && view_spans_ranks(out) && !out->array->grid.is_dealt &&
        call_keeps_to_ranks(call)) {
        scan_by_rank(call, &chain);
        return;
    }

    struct view earlier = no_carry;
    for (struct stretch stretch = {0}; stretch.end < length && call_ok(call);) {
        stretch = stretch_at(call, &chain, stretch.end);
        const struct view through =
            stretch.end < length ? reduce(call, &chain, stretch, &earlier) : no_carry;
        scan(call, &chain, stretch, &earlier);
        call_drop(call, &earlier);
        earlier = through;
    }
}
