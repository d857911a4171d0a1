/* Compacting and gathering floats, on the GPU and on the CPUs. */
#include "bench/operations/selection.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

struct state {
    bool on_gpu, compacts;
    int64_t count, columns, results; /* the last in elements */
    size_t bytes, choice_bytes;
    float *x, *expected, *found;
    int32_t *choice;
    pld_array out, total, from, chosen;
    struct gpu_selection gpu;
};

static pld_array rows_like(const struct state *s) {
    return s->columns == 1 ? pld_vector(PLD_F32, s->count)
                           : pld_matrix(PLD_F32, s->count, s->columns, PLD_ROW_MAJOR);
}

/* Half of the elements are kept, or the rows are gathered in a random order. */
static struct state make_state(const struct job *job, bool compacts) {
    const int64_t size = fitted_size(job, 7, 7), columns = job->columns ? job->columns : 1;
    struct state s = {job->needs_gpu, compacts, size / columns, columns,
                      .bytes = (size_t)size * sizeof(float)};
    s.choice_bytes = (size_t)s.count * sizeof(int32_t);
    s.x = random_reals(PLD_F32, size, 1);
    s.choice = touched_memory(s.choice_bytes);
    s.expected = touched_memory(s.bytes);
    s.found = touched_memory(s.bytes);
    double *draws = random_reals(PLD_F64, s.count, 2);
#pragma omp parallel for
    for (int64_t i = 0; i < s.count; i++) {
        const int64_t row = (int64_t)((draws[i] + 1) / 2 * (double)s.count) % s.count;
        s.choice[i] = compacts ? draws[i] > 0 : (int32_t)row;
        for (int64_t j = 0; j < columns && !compacts; j++)
            s.expected[i * columns + j] = s.x[row * columns + j];
    }
    dismiss_team();
    free(draws);
    s.results = compacts ? 0 : size;
    for (int64_t i = 0; i < size && compacts; s.results += s.choice[i++])
        s.expected[s.results] = s.x[i];

    pld_use(s.on_gpu ? pld_on_device(0) : pld_cpus(0));
    s.out = rows_like(&s);
    s.from = rows_like(&s);
    s.chosen = pld_vector(PLD_I32, s.count);
    s.total = pld_scalar(PLD_I64);
    require_ok(pld_write(s.from, s.x, s.bytes));
    require_ok(pld_write(s.chosen, s.choice, s.choice_bytes));
    return s;
}

/* It also spoils them, so that the next run must bring its own. */
static void check_found(void *state) {
    const struct state *s = state;
    int64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong)
    for (int64_t i = 0; i < s->results; i++) {
        wrong += s->found[i] != s->expected[i];
        s->found[i] = 2;
    }
    dismiss_team();
    require(wrong == 0, "the selected elements");
}

static void restore_pleiad(void *state) {
    require_ok(pld_wait(pld_copy(((const struct state *)state)->out, pld_int(2))));
}

static void run_pleiad(void *state) {
    const struct state *s = state;
    require_ok(pld_wait(s->compacts ? pld_compact(s->out, s->total, s->from, s->chosen)
                                    : pld_gather(s->out, s->from, s->chosen)));
}

static void check_pleiad(void *state) {
    const struct state *s = state;
    int64_t total;
    require_ok(pld_read_int(&total, s->total));
    require(!s->compacts || total == s->results, "the count of what is kept");
    require_ok(pld_read(s->found, s->bytes, s->out));
    check_found(state);
}

/* Each thread counts its share, and then packs it where it belongs. */
static void compact_with_openmp(void *state) {
    const struct state *s = state;
    int64_t starts[omp_get_max_threads() + 1];
#pragma omp parallel
    {
        const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
        const int64_t first = s->count * thread / threads, end = s->count * (thread + 1) / threads;
        int64_t kept = 0, at = 0;
        for (int64_t i = first; i < end; i++) kept += s->choice[i] != 0;
        starts[thread] = kept;
#pragma omp barrier
        for (int other = 0; other < thread; other++) at += starts[other];
        for (int64_t i = first, last = at + kept; at < last; at += s->choice[i++] != 0)
            s->found[at] = s->x[i];
    }
}

static void gather_with_openmp(void *state) {
    const struct state *s = state;
#pragma omp parallel for
    for (int64_t i = 0; i < s->count; i++) s->found[i] = s->x[s->choice[i]];
}

static void start_team(void *state) {
    (void)state;
#pragma omp parallel
    (void)omp_get_thread_num();
}

#ifdef HAVE_CUDA
static void restore_gpu(void *state) {
    const struct state *s = state;
    gpu_copy(s->gpu.out, s->gpu.x, s->bytes);
}

static void run_gpu(void *state) {
    struct state *s = state;
    (s->compacts ? cub_select_flagged : gather_by_hand)(&s->gpu);
    gpu_wait();
}

static void check_gpu(void *state) {
    const struct state *s = state;
    gpu_copy(s->found, s->gpu.out, (size_t)s->results * sizeof(float));
    check_found(state);
}

static double time_gpu(struct state *s) {
    void *x = gpu_allocate(s->bytes), *choice = gpu_allocate(s->choice_bytes);
    gpu_copy(x, s->x, s->bytes);
    gpu_copy(choice, s->choice, s->choice_bytes);
    s->gpu = (struct gpu_selection){gpu_allocate(s->bytes),
                                    x,
                                    choice,
                                    s->count,
                                    s->columns,
                                    .found = gpu_allocate(sizeof(int64_t))};
    cub_select_flagged(&s->gpu);
    s->gpu.scratch = gpu_allocate(s->gpu.scratch_bytes);
    const double seconds = time_warm(&(struct trial){restore_gpu, run_gpu, check_gpu}, s);
    void *const all[] = {x, choice, s->gpu.out, s->gpu.found, s->gpu.scratch};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) gpu_free(all[i]);
    return seconds;
}
#endif

static double time_baseline(struct state *s) {
#ifdef HAVE_CUDA
    if (s->on_gpu) return time_gpu(s);
#endif
    return time_warm(&(struct trial){start_team,
                                     s->compacts ? compact_with_openmp : gather_with_openmp,
                                     check_found},
                     s);
}

static void select_floats(const struct job *job, bool compacts) {
    struct state s = make_state(job, compacts);
    const double pleiad = time_warm(&(struct trial){restore_pleiad, run_pleiad, check_pleiad}, &s);
    const char *on_gpu = compacts ? "CUB" : "a thread for each element";
    const struct figures figures = {SECONDS, pleiad, time_baseline(&s),
                                    s.on_gpu ? on_gpu : "OpenMP loops"};
    const char *device = s.on_gpu ? "GPU" : "CPUs";
    if (s.columns > 1)
        report(job, figures, "gather 2^%d random rows of %d f32 on the %s", log2_of(s.count),
               (int)s.columns, device);
    else
        report(job, figures, "%s 2^%d f32 on the %s",
               compacts ? "compact a random half of" : "gather at random", log2_of(s.count),
               device);
    free(s.x);
    free(s.choice);
    free(s.expected);
    free(s.found);
}

static void compact(const struct job *job) { select_floats(job, true); }
static void gather(const struct job *job) { select_floats(job, false); }

const struct job selection_jobs[] = {
    {"sort-gpu-f32", ON_GPU(sort_on_gpu), PLD_F32, {AT_MOST, 1.05, 0}, .size = 1 << 28},
    {"sort-gpu-f64", ON_GPU(sort_on_gpu), PLD_F64, {AT_MOST, 1.05, 0}, .size = 1 << 28},
    {"sort-cpu", ON_ANY(sort_on_cpus), PLD_F32, {FASTER, 5, 0}, .size = 1 << 28},
    {"round-trip-malloc", ON_GPU(sort_round_trip), PLD_F32, {FASTER, 2, 0}, .size = 1 << 28},
    {"round-trip-pinned",
     ON_GPU(sort_pinned_round_trip),
     PLD_F32,
     {AT_MOST, 1.05, 0},
     .size = 1 << 28},
    {"pairs-gpu-f32", ON_GPU(sort_pairs), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 28},
    {"pairs-gpu-f64", ON_GPU(sort_pairs), PLD_F64, {AT_MOST, 1.25, 0}, .size = 1 << 27},
    {"pairs-cpu-f32", ON_ANY(sort_pairs), PLD_F32, {NO_TARGET, 0, 0}, .size = 1 << 26},
    {"pairs-cpu-f64", ON_ANY(sort_pairs), PLD_F64, {NO_TARGET, 0, 0}, .size = 1 << 26},
    {"compact-gpu", ON_GPU(compact), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 28},
    {"compact-cpu", ON_ANY(compact), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 28},
    {"gather-gpu", ON_GPU(gather), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 28},
    {"gather-gpu-rows", ON_GPU(gather), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 28, 64},
    {"gather-cpu", ON_ANY(gather), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 26},
    {0}};
