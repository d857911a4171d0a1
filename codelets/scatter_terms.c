/* A user's reducer takes a list of terms with each call.
 *
 * Floats that go one by one into the same float would lose ever more bits, and stop counting at
 * 2^24. So in a long scatter they first meet in a small table, where a place keeps its slot until
 * another needs it. A frequent place thus reaches the target a thousand terms at a time. */
#include "codelets/reducer_cpu.h"
#include "codelets/scatter_cpu.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrow element must begin its bin");

enum {
    LONG_SCATTER = 1 << 16, /* indices */
    MOST_IN_SLOT = 1 << 12
};

bool scatter_begin_terms(struct terms *terms, const struct scatter *job,
                         const struct target *target, int64_t indices) {
    const bool may_stall = job->users || (job->reduction == REDUCE_SUM && !target->is_bins);
    terms->job = job;
    terms->target = target;
    terms->count = 0;
    terms->has_slots = job->is_f32 && may_stall && indices >= LONG_SCATTER;
    if (terms->has_slots) memset(terms->slots, 0, sizeof terms->slots);
    return job->users || terms->has_slots;
}

static void flush(struct terms *terms) {
    void *data = terms->target->data;
    if (terms->job->users)
        terms->job->users->pld_scatter(data, terms->places, &terms->values, terms->count);
    else
        for (int k = 0; k < terms->count; k++) {
            float *to = (float *)data + terms->places[k];
            *to = (float)(*to + real_of(terms->values.wide[k]));
        }
    terms->count = 0;
}

/* The type is that as which elements pass: PLD_F32 for the built-in sum, whose words are doubles.
 */
FOLDED void append(pld_type type, struct terms *terms, int64_t place, int64_t word) {
    terms->places[terms->count] = place;
    if (type == PLD_I32)
        terms->values.narrow[terms->count] = (int32_t)word;
    else
        terms->values.wide[terms->count] = word;
    if (++terms->count == BATCH) flush(terms);
}

FOLDED void meet(pld_type type, struct terms *terms, int64_t place, int64_t word) {
    /* Fibonacci hashing */
    struct slot *slot = &terms->slots[(uint64_t)place * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)];
    if (slot->count && slot->place == place && slot->count < MOST_IN_SLOT) {
        slot->word = type == PLD_F32 ? combine_words(REDUCE_SUM, true, slot->word, word)
                                     : reducer_combine(terms->job->users, slot->word, word);
        slot->count++;
        return;
    }
    if (slot->count) append(type, terms, slot->place, slot->word);
    *slot = (struct slot){place, word, 1};
}

/* The structs are copies, which no store can alias. */
FOLDED void add_as(pld_type type, bool has_slots, struct terms *terms, struct scatter job,
                   struct target target, const struct batch *batch) {
    const int64_t spacing = target.is_bins ? 8 / (int64_t)type_size(type) : 1;
    for (int k = 0; k < batch->count; k++) {
        const int64_t row = batch->rows[k] * target.row_stride + k % LANES * target.lane_stride;
        for (int64_t column = 0; column < job.out.columns; column++) {
            const int64_t place = (row + column * target.column_stride) * spacing;
            const int64_t word = x_at(&job, type, batch->positions[k], column);
            if (has_slots)
                meet(type, terms, place, word);
            else
                append(type, terms, place, word);
        }
    }
}

void scatter_add_terms(struct terms *terms, const struct batch *batch) {
    const struct scatter *job = terms->job;
    if (!job->users)
        add_as(PLD_F32, true, terms, *job, *terms->target, batch);
    else if (terms->has_slots)
        add_as(PLD_I32, true, terms, *job, *terms->target, batch);
    else if (job->out.type == PLD_I32)
        add_as(PLD_I32, false, terms, *job, *terms->target, batch);
    else
        add_as(PLD_I64, false, terms, *job, *terms->target, batch);
}

void scatter_end_terms(struct terms *terms) {
    for (int i = 0; terms->has_slots && i < SLOTS; i++)
        if (terms->slots[i].count)
            append(terms->job->out.type, terms, terms->slots[i].place, terms->slots[i].word);
    flush(terms);
}
