/* Reducing lines on a CPU with a user's reducer. Only its loop over pairs is vectorised, so lines
 * are halved again and again, which also keeps the error of a sum small. */
#include "codelets/reduce/reduce_cpu.h"

#include "codelets/common/words.h"

enum { FEW = 32 }; /* elements, below which a call for each halving costs more than vectors save */

static int64_t size_of(struct rule rule) { return (int64_t)type_size(rule.type); }

static void combine_pairs(struct rule rule, void *out, const void *a, const void *b,
                          int64_t count) {
    const pld_internal_source pairs[] = {{.data = a}, {.data = b}};
    rule.users->pld_combine.pld_loops[function_target()](out, pairs, count);
}

/* Combines the first half of the rows with the second until at most `most` are left. The results
 * go to two parts of `spare` in turn, since the user's loop cannot work in place. */
static const char *halve(struct rule rule, const char *from, int64_t *rows, int64_t columns,
                         int64_t most, char *spare) {
    const int64_t row_bytes = columns * size_of(rule);
    char *const parts[] = {spare, spare + (*rows + 1) / 2 * row_bytes};
    for (int turn = 0; *rows > most; turn = !turn) {
        const int64_t half = *rows / 2, half_bytes = half * row_bytes;
        combine_pairs(rule, parts[turn], from, from + half_bytes, half * columns);
        if (*rows % 2) memcpy(parts[turn] + half_bytes, from + 2 * half_bytes, (size_t)row_bytes);
        from = parts[turn];
        *rows -= half;
    }
    return from;
}

/* Apart, so that its buffer is not on the stack at every level of the recursion. */
__attribute__((noinline)) static void reduce_block(struct rule rule, const struct lines_job *job,
                                                   int64_t from, int64_t length, char *out) {
    _Alignas(64) union element spare[MOST_FED];
    const int64_t size = size_of(rule), count = job->x.count;
    const char *elements = length ? job_elements(job, size, from, length) : NULL;
    if (length && count > 1 && job->x.line_stride == 1) {
        elements = halve(rule, elements, &length, count, 1, (char *)spare);
        memcpy(out, elements, (size_t)(count * size));
        return;
    }
    const union element identity = reducer_identity(rule.users, rule.type);
    for (int64_t line = 0; line < count; line++) {
        union element state = identity;
        int64_t left = length;
        const char *rest =
            length ? halve(rule, elements + line * length * size, &left, 1, FEW, (char *)spare)
                   : NULL;
        rule.users->pld_fold(&state, rest, left);
        store_word(out, line, (size_t)size, (uint64_t)state.i64);
    }
}

/* Stores, as an element for each line, what `length` elements from number `from` come to. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the length has bits
static void reduce_part(struct rule rule, const struct lines_job *job, int64_t from, int64_t length,
                        char *out) {
    const int64_t block = MOST_FED / job->x.count;
    if (length <= block) {
        reduce_block(rule, job, from, length, out);
        return;
    }
    _Alignas(64) union element halves[2][MOST_FED_LINES];
    const int64_t half = divide_up(length / 2, block) * block;
    reduce_part(rule, job, from, half, (char *)halves[0]);
    reduce_part(rule, job, from + half, length - half, (char *)halves[1]);
    combine_pairs(rule, out, halves[0], halves[1], job->x.count);
}

void reduce_by_halves(struct rule rule, const struct lines_job *job) {
    _Alignas(64) union element results[MOST_FED_LINES];
    const struct sink sink = job->sink;
    rule.method = USERS; /* which the compiler then knows */
    reduce_part(rule, job, 0, job->x.length, (char *)results);
    for (int64_t line = 0; line < job->x.count; line++)
        sink_put(rule, &sink, job->first_result + line * job->result_step,
                 partial_of(word_of(rule.type, results, line), 0));
}
