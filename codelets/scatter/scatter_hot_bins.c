/* A user's reducer takes a list of terms with each call.
 *
 * Floats that go one by one into the same float would lose ever more bits, and stop counting at
 * 2^24. So in a long scatter they are first combined in the hot bins, a small hash table. A place
 * that comes twice keeps its slot until the period ends, so a frequent one reaches the target once
 * in each. The hash then changes, so that two frequent places do not always collide. After a period
 * in which no place was frequent, the next REST elements bypass the table, which saves its cost. */
#include "codelets/scatter/scatter_cpu.h"

enum {
    LONG_SCATTER = 1 << 10, /* indices */
    PERIOD = 1 << 14,       /* elements */
    FREQUENT = 32,          /* times in a period */
    REST = 15 * PERIOD
};

#define GOLDEN_RATIO 0x9e3779b97f4a7c15

void hot_bins_open(struct hot_bins *hot, const struct scatter *job, const struct target *target,
                   int64_t indices) {
    hot->job = job;
    hot->target = target;
    hot->to_target.count = hot->to_slots.count = 0;
    hot->resting = job->is_f32 && indices >= LONG_SCATTER ? 0 : INT64_MAX;
    hot->taken = 0;
    hot->multiplier = GOLDEN_RATIO;
    if (!hot->resting) memset(hot->slots, 0, sizeof hot->slots);
}

static void flush(struct hot_bins *hot, struct terms *terms) {
    void *data = terms == &hot->to_slots ? hot->words : hot->target->data;
    hot->job->users->pld_scatter(data, terms->places, &terms->values, terms->count);
    terms->count = 0;
}

/* The type is that as which elements pass. */
FOLDED void append(pld_type type, struct hot_bins *hot, struct terms *terms, int64_t place,
                   int64_t word) {
    const int count = terms->count++;
    terms->places[count] = place;
    if (type == PLD_I32)
        terms->values.narrow[count] = (int32_t)word;
    else
        terms->values.wide[count] = word;
    if (count + 1 == BATCH) flush(hot, terms);
}

FOLDED void meet(pld_type type, struct hot_bins *hot, int64_t place, int64_t word) {
    const int64_t at = (int64_t)((uint64_t)place * hot->multiplier >> (64 - SLOT_BITS));
    struct slot *slot = &hot->slots[at];
    if (slot->count && slot->place == place) {
        slot->count++;
        append(type, hot, &hot->to_slots, 2 * at, word);
    } else if (slot->count > 1) {
        append(type, hot, &hot->to_target, place, word);
    } else {
        if (slot->count) append(type, hot, &hot->to_target, slot->place, hot->words[at]);
        *slot = (struct slot){place, 1};
        hot->words[at] = word;
    }
}

static void end_period(struct hot_bins *hot) {
    int64_t most = 0;
    flush(hot, &hot->to_slots);
    for (int at = 0; at < SLOTS; at++) {
        struct slot *slot = &hot->slots[at];
        if (slot->count)
            append(hot->job->out.type, hot, &hot->to_target, slot->place, hot->words[at]);
        most = most_of(most, slot->count);
        slot->count = 0;
    }
    hot->taken = 0;
    hot->resting = most < FREQUENT ? REST : 0;
    hot->multiplier *= GOLDEN_RATIO;
}

/* The structs are copies, which no store can alias. */
FOLDED void take_as(pld_type type, bool meets, struct hot_bins *hot, struct scatter job,
                    struct target target, const struct batch *batch) {
    const int64_t spacing = target.is_bins ? 8 / (int64_t)type_size(type) : 1;
    for (int k = 0, count = batch->count; k < count; k++) {
        const int64_t row = batch->rows[k] * target.row_stride + k % LANES * target.lane_stride;
        for (int64_t column = 0; column < job.out.columns; column++) {
            const int64_t place = (row + column * target.column_stride) * spacing;
            const int64_t word = x_at(&job, type, batch->positions[k], column);
            if (meets)
                meet(type, hot, place, word);
            else
                append(type, hot, &hot->to_target, place, word);
        }
    }
}

void hot_bins_take(struct hot_bins *hot, const struct batch *batch) {
    const struct scatter *job = hot->job;
    const int64_t elements = batch->count * job->out.columns;
    if (hot->resting > 0) {
        hot->resting -= elements;
        if (job->out.type == PLD_I32)
            take_as(PLD_I32, false, hot, *job, *hot->target, batch);
        else
            take_as(PLD_I64, false, hot, *job, *hot->target, batch);
        return;
    }
    take_as(PLD_I32, true, hot, *job, *hot->target, batch);
    hot->taken += elements;
    if (hot->taken >= PERIOD) end_period(hot);
}

void hot_bins_close(struct hot_bins *hot) {
    if (hot->taken) end_period(hot);
    flush(hot, &hot->to_target);
}
