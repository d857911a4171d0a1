/* On CPUs, threads reduce chunks, and then scan each from what came before it. Handing the carry
 * from thread to thread would save reading x twice, but on a busy machine each hand-over can cost a
 * time slice. */
#include "codelets/scan/scan.h"

#include "codelets/common/simd.h"
#include "codelets/scan/scan_partial.h"

#include <omp.h>

enum { LEAST_CHUNK = 1 << 13, MOST_CHUNKS = 1024, BLOCK = 2048, LANES = 8 };
enum { ROWS_IN_TURN = 16, STRETCH = 64 };

struct link {
    struct scan_launch launch;
    struct rule rule;
};

/* ---- Consecutive elements of the output's type. With no `out`, they are only reduced. */

struct run {
    struct partial *state;
    void *out;
    const void *x;
    int64_t count;
    bool is_exclusive;
};

/* As a partial's bits, the sum would pass through an integer register at every step. */
SIMD_BODY double sum_reals(pld_type type, double sum, struct run run) {
    for (int64_t i = 0; i < run.count; i++) {
        const double before = sum;
        sum += real_at(type, run.x, i);
        if (type == PLD_F32)
            ((float *)run.out)[i] = (float)(run.is_exclusive ? before : sum);
        else
            ((double *)run.out)[i] = run.is_exclusive ? before : sum;
    }
    return sum;
}

SIMD_BODY void run_by(struct rule rule, struct run run) {
    struct partial state = *run.state;
    int64_t i = 0;
    if (!run.out) {
        struct partial lanes[LANES];
        for (int k = 0; k < LANES; k++) lanes[k] = partial_identity(rule);
        for (; i + LANES <= run.count; i += LANES)
            for (int k = 0; k < LANES; k++) lanes[k] = scan_take(rule, lanes[k], run.x, i + k);
        for (int k = 0; k < LANES; k++) state = scan_combine(rule, state, lanes[k]);
        for (; i < run.count; i++) state = scan_take(rule, state, run.x, i);
    } else if (rule.method == REAL_SUM) {
        state.value = bits_of(sum_reals(rule.type, real_of(state.value), run));
    } else if (run.is_exclusive) {
        for (; i < run.count; i++) {
            const struct partial before = state;
            state = scan_take(rule, state, run.x, i);
            scan_store(rule, before, run.out, i);
        }
    } else {
        for (; i < run.count; i++) {
            state = scan_take(rule, state, run.x, i);
            scan_store(rule, state, run.out, i);
        }
    }
    *run.state = state;
}

SIMD_BODY void run_typed(struct rule rule, pld_type type, struct run run) {
    const bool real = type_is_real(type);
    if (rule.method == LEAST_KEY)
        run_by((struct rule){LEAST_KEY, type, .flip = rule.flip}, run);
    else if (rule.method == REAL_SUM || rule.method == WRAPPING_SUM)
        run_by((struct rule){real ? REAL_SUM : WRAPPING_SUM, .type = type}, run);
    else
        run_by((struct rule){real ? REAL_PRODUCT : WRAPPING_PRODUCT, .type = type}, run);
}

static void run_built_in(struct rule rule, struct run run) {
    WITH_TYPE(rule.type, known, run_typed(rule, known, run));
}

/* The user's loops reach the state through its own type, so it passes through a union. */
static void run_users(const pld_reducer *op, struct run run) {
    union element state = {.i64 = run.state->value};
    if (run.out)
        op->pld_scan(run.out, &state, run.x, run.count, run.is_exclusive);
    else
        op->pld_fold(&state, run.x, run.count);
    run.state->value = state.i64;
}

/* The user's reducer of floats may be a sum, which would stall if each element went into the state.
 * So the state goes on from a run's own total. */
static void run_users_floats(const pld_reducer *op, struct run run) {
    struct partial total = partial_of(reducer_empty(op), 0), before = *run.state;
    run_users(op, (struct run){&total, .x = run.x, .count = run.count});
    if (run.out) run_users(op, (struct run){&before, run.out, run.x, run.count, run.is_exclusive});
    run.state->value = reducer_combine(op, run.state->value, total.value);
}

/* ---- Any strides */

static void advance(const struct link *link, struct partial *state, int64_t first, int64_t end,
                    bool stores) {
    const struct scan_launch *launch = &link->launch;
    const pld_type type = link->rule.type;
    const struct walker x = {(void *)launch->x, launch->x_type, .step = launch->x_step};
    const struct walker out = {launch->out, type, .step = launch->out_step};
    union element buffer[BLOCK];
    for (; first < end; first += BLOCK) {
        const struct patch patch = {0, 1, first, least_of(BLOCK, end - first)};
        void *to = stores ? in_place(&out, type, &patch) : NULL, *from = in_place(&x, type, &patch);
        const struct run run = {state, stores && !to ? buffer : to, from ? from : buffer,
                                patch.width, launch->is_exclusive};
        if (!from) stage_in(buffer, type, &x, &patch);
        if (link->rule.method != USERS)
            run_built_in(link->rule, run);
        else if (type == PLD_F32)
            run_users_floats(link->rule.users, run);
        else
            run_users(link->rule.users, run);
        if (run.out != to) stage_out(&out, buffer, &patch);
    }
}

/* ---- A link */

static void advance_by_team(const struct link *link, struct partial *state) {
    const int64_t count = link->launch.count;
    const int64_t chunk =
        LEAST_CHUNK * most_of(1, divide_up(count, (int64_t)LEAST_CHUNK * MOST_CHUNKS));
    const int64_t chunks = divide_up(count, chunk);
    struct partial carries[MOST_CHUNKS];
#pragma omp parallel for schedule(guided)
    for (int64_t i = 0; i < chunks; i++) {
        struct partial total = partial_identity(link->rule);
        advance(link, &total, i * chunk, least_of(count, (i + 1) * chunk), false);
        carries[i] = total;
    }
    for (int64_t i = 0; i < chunks; i++) {
        const struct partial total = carries[i];
        carries[i] = *state;
        *state = scan_combine(link->rule, *state, total);
    }
    if (!link->launch.out) return;
#pragma omp parallel for schedule(guided)
    for (int64_t i = 0; i < chunks; i++) {
        struct partial before = carries[i];
        advance(link, &before, i * chunk, least_of(count, (i + 1) * chunk), true);
    }
}

static pld_status scan_cpu(const pld_tile *tiles, const void *argument) {
    const pld_reducer *op = ((const struct scan_argument *)argument)->op;
    const pld_type type = tiles[SCAN_OUT].type;
    const struct link link = {scan_launch_of(tiles, argument),
                              rule_for(reducer_reduction(op), op, type, type)};
    const struct partial *earlier = link.launch.earlier, *carry = link.launch.carry_in;
    struct partial state = partial_identity(link.rule);
    if (earlier) state = scan_combine(link.rule, state, *earlier);
    if (carry) state = scan_combine(link.rule, state, *carry);

    const bool may_drift = !reducer_is_built_in(op) && type == PLD_F32 &&
                           link.launch.count > (int64_t)BLOCK * MOST_CHUNKS;
    if (omp_get_max_threads() == 1 && !may_drift)
        advance(&link, &state, 0, link.launch.count, link.launch.out != NULL);
    else
        advance_by_team(&link, &state);
    if (link.launch.carry_out) *(struct partial *)link.launch.carry_out = state;
    return PLD_OK;
}

/* ---- Rows. Some take turns, a stretch at a time, since they may share their cache lines. */

static void scan_some_rows(const struct scan_rows_launch *all, struct rule rule,
                           int64_t first_row) {
    const int64_t count = least_of(ROWS_IN_TURN, all->rows - first_row), length = all->first.count;
    const int64_t stretch = all->first.x_step == 1 && all->first.out_step == 1 ? length : STRETCH;
    struct link link = {all->first, rule};
    struct partial states[ROWS_IN_TURN];
    for (int64_t i = 0; i < count; i++) states[i] = partial_identity(rule);
    for (int64_t from = 0; from < length; from += stretch)
        for (int64_t row = first_row; row < first_row + count; row++) {
            link.launch.out =
                (char *)all->first.out + row * all->out_row_step * (int64_t)type_size(rule.type);
            link.launch.x = (const char *)all->first.x +
                            row * all->x_row_step * (int64_t)type_size(all->first.x_type);
            advance(&link, &states[row - first_row], from, least_of(length, from + stretch), true);
        }
}

static pld_status scan_rows_cpu(const pld_tile *tiles, const void *argument) {
    const pld_reducer *op = ((const struct scan_argument *)argument)->op;
    const struct scan_rows_launch all = scan_rows_launch_of(tiles, argument);
    const struct rule rule = rule_for(reducer_reduction(op), op, tiles->type, tiles->type);
#pragma omp parallel for schedule(guided)
    for (int64_t row = 0; row < all.rows; row += ROWS_IN_TURN) scan_some_rows(&all, rule, row);
    return PLD_OK;
}

static const char *name_of(const void *argument) {
    const pld_reducer *op = ((const struct scan_argument *)argument)->op;
    return reducer_is_built_in(op) ? NULL : reducer_name(op);
}

const struct kernel scan_kernel = {.name = "the scan",
                                   .cpu = scan_cpu,
                                   .cuda = IF_CUDA(scan_cuda),
                                   .cuda_scratch = IF_CUDA(scan_cuda_scratch),
                                   .name_of = name_of,
                                   .is_recordable = true};

const struct kernel scan_rows_kernel = {.name = "the scan of rows",
                                        .cpu = scan_rows_cpu,
                                        .cuda = IF_CUDA(scan_rows_cuda),
                                        .name_of = name_of,
                                        .is_recordable = true};
