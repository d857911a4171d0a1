/* Operations on tensors, beside CUDA's libraries called directly, and beside PyTorch and CuPy. */
#include "bench/operations/tensors.h"

#include "bench/gpu.h"
#include "examples/closed_loop.h"

#include <cublas_v2.h>
#include <cufft.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROW = 64, TOP = 1000 };

/* The process ends with its job, so nothing is freed. */
struct state {
    pld_future (*call)(const struct state *);
    void (*by_hand)(struct state *);
    pld_array x, y, out, expected; /* a result is right if it is near the last */
    double tolerance;
    unsigned axes;
    void *from, *other, *to; /* the baseline's memory */
    cufftHandle plan;
    cublasHandle_t cublas;
    struct cub_buffers cub;
};

static size_t bytes_of(pld_array array) {
    return (size_t)pld_size(array) * element_bytes(pld_type_of(array));
}

static pld_array all_of(pld_array array) {
    return pld_reshaped(array, 1, &(int64_t){pld_size(array)});
}

static pld_array random_tensor(pld_type type, int dimensions, const int64_t *extents,
                               uint64_t seed) {
    pld_use(pld_on_device(0));
    const pld_array x = pld_tensor(type, dimensions, extents, PLD_ROW_MAJOR);
    if (type == PLD_C64) pld_random_uniform(pld_imaginary_part(x), seed + 1);
    require_ok(pld_wait(pld_random_uniform(type == PLD_C64 ? pld_real_part(x) : x, seed)));
    return x;
}

/* Copies between a packed array and the baseline's memory. */
static void exchange(pld_array array, void *memory, bool to_memory) {
    const pld_array wrapped = pld_wrap_vector(pld_type_of(array), pld_size(array), memory);
    pld_copy(to_memory ? wrapped : all_of(array), to_memory ? all_of(array) : wrapped);
    require_ok(pld_wait(pld_free(wrapped)));
}

static void *copy_by_hand(pld_array array) {
    void *memory = gpu_allocate(bytes_of(array));
    exchange(array, memory, true);
    return memory;
}

static void spoil(void *state) { spoil_array(((const struct state *)state)->out); }
static void run_pleiad(void *state) {
    require_ok(pld_wait(((const struct state *)state)->call(state)));
}

static void run_by_hand(void *state) {
    ((struct state *)state)->by_hand(state);
    gpu_wait();
}

/* The baseline's result is what Pleiad's is then compared with. */
static void trust(void *state) { (void)state; }

static void check_near(void *state) {
    const struct state *s = state;
    const pld_array norms = pld_vector(PLD_F64, 2);
    double found[2];
    pld_subtract(s->out, s->out, s->expected);
    pld_nrm2(pld_at(norms, 0), all_of(s->out));
    pld_nrm2(pld_at(norms, 1), all_of(s->expected));
    require_ok(pld_read(found, sizeof found, norms));
    require(found[1] > 0 && found[0] <= s->tolerance * found[1],
            "the same result as by another way");
    pld_free(norms);
}

/* As with the baselines, nothing comes between the runs that are timed. One more is checked. */
static double time_pleiad(struct state *s) {
    const double seconds = time_warm(&(struct trial){NULL, run_pleiad, trust}, s);
    time_once(&(struct trial){spoil, run_pleiad, check_near}, s);
    return seconds;
}
static double time_by_hand(struct state *s) {
    return time_warm(&(struct trial){NULL, run_by_hand, trust}, s);
}

/* For a baseline that leaves the same result at `to`. */
static struct figures beside(struct state *s, const char *name) {
    s->to = gpu_allocate(bytes_of(s->out)), s->expected = pld_like(s->out);
    const double baseline = time_by_hand(s);
    exchange(s->expected, s->to, false);
    return (struct figures){SECONDS, time_pleiad(s), baseline, name};
}

/* ---- Transforms and products */

static pld_future transform(const struct state *s) {
    return pld_fft(s->out, PLD_FORWARD, s->axes, s->x);
}
static void transform_by_hand(struct state *s) {
    require(!cufftExecC2C(s->plan, s->from, s->to, CUFFT_FORWARD), "cuFFT to succeed");
}

void transform_on_gpu(const struct job *job) {
    const int64_t count = fitted_size(job, 1, 7), cube = 1 << log2_of(count) / 3,
                  side = 1 << log2_of(count) / 2;
    const int64_t shapes[][3] = {[FFT_CUBE] = {cube, cube, cube},
                                 [FFT_SQUARE] = {side, side},
                                 [FFT_BATCH] = {count / ROW / ROW, ROW, ROW},
                                 [FFT_LINE] = {count}};
    const int64_t *extents = shapes[job->columns];
    const int dimensions = extents[2] ? 3 : extents[1] ? 2 : 1, first = job->columns == FFT_BATCH;
    struct state s = {transform, transform_by_hand, random_tensor(PLD_C64, dimensions, extents, 1),
                      .tolerance = 1e-6, .axes = PLD_AXIS(dimensions) - PLD_AXIS(first)};
    s.out = pld_like(s.x), s.from = copy_by_hand(s.x);
    int lengths[] = {(int)extents[0], (int)extents[1], (int)extents[2]};
    require(!cufftPlanMany(&s.plan, dimensions - first, lengths + first, NULL, 1, 0, NULL, 1, 0,
                           CUFFT_C2C, first ? lengths[0] : 1),
            "a plan of cuFFT's");
    char shape[64];
    if (first)
        snprintf(shape, sizeof shape, "%d squares of %d^2", lengths[0], ROW);
    else
        snprintf(shape, sizeof shape, "%d^%d", dimensions > 1 ? lengths[0] : 2,
                 dimensions > 1 ? dimensions : log2_of(count));
    report(job, beside(&s, "cuFFT"), "FFT of %s c64 on the GPU", shape);
}

static pld_future multiply(const struct state *s) {
    return pld_gemm(s->out, pld_int(1), s->x, s->y, pld_int(0));
}

static void multiply_by_hand(struct state *s) {
    const int each = ROW * ROW;
    require(!cublasSgemmStridedBatched(s->cublas, CUBLAS_OP_N, CUBLAS_OP_N, ROW, ROW, ROW,
                                       &(float){1}, s->other, ROW, each, s->from, ROW, each,
                                       &(float){0}, s->to, ROW, each, (int)pld_extent(s->x, 0)),
            "cuBLAS to succeed");
}

void batch_gemm_on_gpu(const struct job *job) {
    const int64_t extents[] = {fitted_size(job, 1, 7) / ROW / ROW, ROW, ROW};
    struct state s = {multiply, multiply_by_hand, random_tensor(PLD_F32, 3, extents, 1),
                      random_tensor(PLD_F32, 3, extents, 2), .tolerance = 1e-6};
    s.out = pld_like(s.x), s.from = copy_by_hand(s.x), s.other = copy_by_hand(s.y);
    require(!cublasCreate(&s.cublas), "a handle of cuBLAS's");
    report(job, beside(&s, "cuBLAS"), "batch of %ld gemms of %d^3 f32 on the GPU", extents[0], ROW);
}

/* ---- A cube. Its results are checked against the CPUs', or against other calls. */

static struct state new_cube(const struct job *job) {
    const int64_t side = 1 << log2_of(fitted_size(job, 4, 6)) / 3;
    struct state s = {.x = random_tensor(PLD_F32, 3, (int64_t[]){side, side, side}, 1)};
    s.out = pld_like(s.x), s.from = copy_by_hand(s.x), s.to = gpu_allocate(bytes_of(s.x));
    return s;
}

static void expect_as_on_cpus(struct state *s) {
    struct state other = *s;
    other.out = s->expected = pld_like(s->out);
    pld_use(pld_cpus(0));
    run_pleiad(&other);
    pld_use(pld_on_device(0));
}

static void copy_cube_by_hand(struct state *s) { gpu_begin_copy(s->to, s->from, bytes_of(s->out)); }

static struct figures beside_a_copy(struct state *s) {
    s->by_hand = copy_cube_by_hand;
    expect_as_on_cpus(s);
    const struct figures figures = {SECONDS, time_pleiad(s), time_by_hand(s),
                                    FOR_SCALE "a device copy"};
    pld_free(s->expected);
    return figures;
}

PLD_FUNCTION(seven_point, float, (pld_near_f32, u), {
    return 0.25F * PLD_AT(u, 0, 0, 0) +
           0.125F * (PLD_AT(u, -1, 0, 0) + PLD_AT(u, 1, 0, 0) + PLD_AT(u, 0, -1, 0) +
                     PLD_AT(u, 0, 1, 0) + PLD_AT(u, 0, 0, -1) + PLD_AT(u, 0, 0, 1));
})

static pld_future smooth(const struct state *s) {
    return pld_stencil(s->out, &seven_point, &(pld_window){.radius = 1, .edge = PLD_NEAREST}, s->x);
}

void cube_stencil_on_gpu(const struct job *job) {
    struct state s = new_cube(job);
    s.call = smooth;
    report(job, beside_a_copy(&s), "7-point stencil on %ld^3 f32 on the GPU", pld_extent(s.x, 0));
}

static pld_future permute(const struct state *s) { return pld_copy(s->out, s->y); }

void permute_on_gpu(const struct job *job) {
    static const int orders[][3] = {{0, 2, 1}, {1, 0, 2}, {2, 1, 0}, {1, 2, 0}};
    struct state s = new_cube(job);
    s.call = permute;
    for (const int(*order)[3] = orders; order < orders + sizeof orders / sizeof *orders; order++) {
        s.y = pld_permuted(s.x, *order);
        report(job, beside_a_copy(&s), "copy of %ld^3 f32 with the axes %d, %d, %d on the GPU",
               pld_extent(s.x, 0), (*order)[0], (*order)[1], (*order)[2]);
    }
}

static pld_future sum_along(const struct state *s) {
    return pld_reduce_along(s->out, PLD_SUM, s->axes, s->x);
}
static void sum_by_hand(struct state *s) { cub_sum(&s->cub); }

void axis_sums_on_gpu(const struct job *job) {
    struct state s = new_cube(job);
    const int64_t side = pld_extent(s.x, 0);
    s.call = sum_along, s.by_hand = sum_by_hand, s.tolerance = 1e-7;
    s.out = pld_matrix(PLD_F32, side, side, PLD_ROW_MAJOR), s.cub = cub_prepare_sum(pld_size(s.x));
    exchange(s.x, s.cub.data, true);
    for (int axis = 0; axis < 3; axis++) {
        s.axes = PLD_AXIS(axis);
        expect_as_on_cpus(&s);
        report(job,
               (struct figures){SECONDS, time_pleiad(&s), time_by_hand(&s),
                                FOR_SCALE "CUB's sum of all"},
               "sums of %ld^3 f32 along axis %d on the GPU", side, axis);
    }
}

/* ---- Beside PyTorch */

static void report_beside_torch(const struct job *job, struct state *s, const char *peer,
                                const char *what) {
    expect_as_on_cpus(s);
    report_beside_peer((struct peer){peer, "PyTorch", pld_size(s->x), job->target}, time_pleiad(s),
                       what);
}

static struct state new_rows(const struct job *job) {
    struct state s = {
        .x = random_tensor(PLD_F32, 2, (int64_t[]){fitted_size(job, 4, 6) / ROW, ROW}, 1)};
    s.out = pld_like(s.x);
    return s;
}

static void restore_rows(void *state) {
    const struct state *s = state;
    require_ok(pld_wait(pld_copy(s->out, s->x)));
}

static pld_future sort_rows(const struct state *s) {
    return pld_sort_along(s->out, 1, PLD_ASCENDING);
}

static pld_future sort_copy(const struct state *s) {
    pld_copy(s->out, s->x);
    return sort_rows(s);
}

/* PyTorch has no sort that leaves out the positions. */
void row_sorts_on_gpu(const struct job *job) {
    struct state s = new_rows(job);
    char what[96];
    snprintf(what, sizeof what, "sort each row of 2^%d x %d f32 on the GPU",
             log2_of(pld_extent(s.x, 0)), ROW);
    s.call = sort_copy;
    expect_as_on_cpus(&s);
    s.call = sort_rows;
    report_beside_peer((struct peer){"torch-sort-rows", FOR_SCALE "PyTorch's sort with positions",
                                     pld_size(s.x), job->target},
                       time_warm(&(struct trial){restore_rows, run_pleiad, check_near}, &s), what);
}

static pld_future scan_rows(const struct state *s) {
    return pld_scan_along(s->out, PLD_SUM, PLD_INCLUSIVE, 1, s->x);
}

void row_scans_on_gpu(const struct job *job) {
    struct state s = new_rows(job);
    char what[96];
    snprintf(what, sizeof what, "scan each row of 2^%d x %d f32 on the GPU",
             log2_of(pld_extent(s.x, 0)), ROW);
    s.call = scan_rows, s.tolerance = 1e-7;
    report_beside_torch(job, &s, "torch-scan-rows", what);
}

static pld_future find_top(const struct state *s) {
    return pld_top(s->out, s->y, s->x, PLD_DESCENDING);
}

void top_on_gpu(const struct job *job) {
    struct state s = {find_top,
                      .x = random_tensor(PLD_F32, 1, &(int64_t){fitted_size(job, 2, 3)}, 1),
                      pld_vector(PLD_I64, TOP), pld_vector(PLD_F32, TOP)};
    char what[96];
    snprintf(what, sizeof what, "the top %d of 2^%d f32 on the GPU", TOP, log2_of(pld_size(s.x)));
    pld_random_normal(s.x, 1);
    report_beside_torch(job, &s, "torch-top", what);
}

/* ---- Unsigned keys */

static void restore_by_hand(void *state) {
    const struct state *s = state;
    gpu_copy(s->cub.data, s->from, bytes_of(s->x));
}

static pld_future sort_keys(const struct state *s) { return pld_sort(s->out, PLD_ASCENDING); }
static void sort_by_hand(struct state *s) { cub_sort(&s->cub); }

static void check_equal(void *state) {
    const struct state *s = state;
    int64_t same = 0;
    pld_equal(s->out, s->out, s->expected);
    pld_reduce(s->y, PLD_SUM, PLD_ALL, s->out);
    require_ok(pld_read_int(&same, s->y));
    require(same == pld_size(s->x), "the order that CUB gives");
}

void unsigned_sort_on_gpu(const struct job *job) {
    const int64_t count = fitted_size(job, 1, 8);
    struct state s = {sort_keys, sort_by_hand, random_tensor(PLD_U64, 1, &count, 1),
                      pld_scalar(PLD_U64), .cub = cub_prepare_sort(PLD_U64, count)};
    s.out = pld_like(s.x), s.expected = pld_like(s.x), s.from = copy_by_hand(s.x);
    const double baseline = time_warm(&(struct trial){restore_by_hand, run_by_hand, trust}, &s);
    exchange(s.expected, s.cub.data, false);
    report(job,
           (struct figures){SECONDS,
                            time_warm(&(struct trial){restore_rows, run_pleiad, check_equal}, &s),
                            baseline, "CUB"},
           "sort 2^%d u64 on the GPU", log2_of(count));
}

/* ---- The example's frame */

enum { FRAMES = 20 };

struct loop {
    struct telescope telescope;
    pld_graph *frame;
};

static void run_frames(void *state) {
    for (int i = 0; i < FRAMES; i++) pld_replay(((const struct loop *)state)->frame);
    require_ok(pld_sync());
}

static void check_loop(void *state) {
    const struct telescope *telescope = &((const struct loop *)state)->telescope;
    double before = 0, after = 0;
    require_ok(telescope_error(&before, telescope->screen));
    require_ok(telescope_error(&after, telescope->residual));
    require(after < before / 3, "the loop to close");
}

void frame_on_gpu(const struct job *job) {
    pld_use(pld_on_device(0));
    struct loop loop = {telescope_new(job->size), NULL};
    require_ok(pld_record_begin());
    telescope_frame(&loop.telescope);
    require_ok(pld_record_end(&loop.frame));
    const double seconds = time_warm(&(struct trial){NULL, run_frames, check_loop}, &loop) / FRAMES;
    char what[96];
    snprintf(what, sizeof what,
             "a frame of `closed_loop` with %ld spots of %d^2, replayed on the GPU",
             job->size * job->size, SPOT);
    report_beside_peer((struct peer){"cupy-frame", "CuPy's calls", job->size, job->target}, seconds,
                       what);
    pld_graph_free(loop.frame);
}
