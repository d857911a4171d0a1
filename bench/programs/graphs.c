/* Loops of small operations on the GPU, replayed. */
#include "bench/gpu.h"

#ifdef HAVE_CUDA
#include "bench/programs/gradients.h"
#include "bench/programs/graphs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static pld_graph *recorded(void) {
    pld_graph *graph;
    require_ok(pld_record_end(&graph));
    return graph;
}

/* ---- A chain of additions */

struct chain {
    pld_array x, y;
    pld_graph *graph;
};

static pld_future submit_chain(const struct chain *s) {
    for (int i = 1; i < CHAIN_LENGTH; i++) pld_add(s->x, s->x, s->y);
    return pld_add(s->x, s->x, s->y);
}

static void clear_chain(void *state) {
    require_ok(pld_wait(pld_copy(((struct chain *)state)->x, pld_int(0))));
}

static void run_chain(void *state) {
    const struct chain *s = state;
    require_ok(pld_wait(s->graph ? pld_replay(s->graph) : submit_chain(s)));
}

static void check_chain(void *state) {
    float found[CHAIN_ELEMENTS];
    require_ok(pld_read(found, sizeof found, ((struct chain *)state)->x));
    for (int i = 0; i < CHAIN_ELEMENTS; i++) require(found[i] == CHAIN_LENGTH, "the sums");
}

static double time_chain(bool replays) {
    pld_use(pld_on_device(0));
    struct chain s = {pld_vector(PLD_F32, CHAIN_ELEMENTS), pld_vector(PLD_F32, CHAIN_ELEMENTS),
                      NULL};
    pld_copy(s.y, pld_int(1));
    if (replays) {
        require_ok(pld_record_begin());
        submit_chain(&s);
        s.graph = recorded();
    }
    const double seconds = time_warm(&(struct trial){clear_chain, run_chain, check_chain}, &s);
    pld_graph_free(s.graph);
    return seconds / CHAIN_LENGTH;
}

static void replay_chain(const struct job *job) {
    const double seconds = time_chain(true), baseline = time_cuda_graph_chain() / CHAIN_LENGTH;
    const char *what = "each of 100 additions of 1000 f32 on the GPU, replayed";
    report(&(struct job){.target = {NO_TARGET, 0, 0}},
           (struct figures){SECONDS, seconds, baseline, "a CUDA graph of the same kernel"}, "%s",
           what);
    report(job, (struct figures){SECONDS, seconds, 2e-6, FOR_SCALE "the limit"}, "%s", what);
}

static void submit_chain_singly(const struct job *job) {
    const char *what = "each of 100 additions of 1000 f32 on the GPU, submitted one by one";
    const double seconds = time_chain(false);
    require_ok(pld_shutdown());
    const double baseline = time_starpu_chain() / CHAIN_LENGTH;
    require_ok(pld_init(NULL));
    report(job, (struct figures){SECONDS, seconds, baseline, "a StarPU task with the same kernel"},
           "%s", what);
}

/* ---- An adaptive-optics frame */

enum { FRAMES = 500 };

static void replay_frame(void *graph) { require_ok(pld_wait(pld_replay(graph))); }

/* The entries are small integers and the gain a power of two, so every order is exact. */
static double time_frames(const struct optics *optics, void (*frame)(void *), void *state) {
    double times[FRAMES];
    for (int f = 0; f < FRAMES; f++) {
        for (int j = 0; j < optics->slope_count; j++) optics->slopes[j] = (float)((j + f) % 3 - 1);
        const double start = seconds_now();
        frame(state);
        times[f] = seconds_now() - start;
    }
    for (int i = 0; i < optics->command_count; i++) {
        double sum = 0;
        for (int f = FRAMES / 3 * 3; f < FRAMES; f++) /* three frames in a row add up to 0 */
            for (int j = 0; j < optics->slope_count; j++)
                sum += (double)optics->matrix[(int64_t)i * optics->slope_count + j] *
                       ((j + f) % 3 - 1);
        require(optics->commands[i] == OPTICS_GAIN * sum, "the commands");
        optics->commands[i] = NAN;
    }
    return median_of(times, FRAMES);
}

static void optics_frame(const struct job *job) {
    const int rows = (int)job->size, columns = (int)job->columns;
    const int64_t entries = job->size * job->columns;
    const struct optics optics = {rows, columns, random_reals(PLD_F32, entries, 4),
                                  pld_host_alloc(sizeof(float) * (size_t)columns),
                                  pld_host_alloc(sizeof(float) * (size_t)rows)};
    require(optics.slopes && optics.commands, "pinned memory");
    for (int64_t i = 0; i < entries; i++) optics.matrix[i] = (float)(int)(4 * optics.matrix[i]);
    dismiss_team();

    pld_use(pld_on_device(0));
    const pld_array matrix = pld_matrix(PLD_F32, rows, columns, PLD_ROW_MAJOR);
    const pld_array slopes = pld_vector(PLD_F32, columns), commands = pld_vector(PLD_F32, rows);
    require_ok(pld_write(matrix, optics.matrix, sizeof(float) * (size_t)entries));
    require_ok(pld_record_begin());
    pld_write_async(slopes, optics.slopes, sizeof(float) * (size_t)columns);
    pld_gemv(commands, pld_real(OPTICS_GAIN), matrix, slopes, pld_real(1));
    pld_read_async(optics.commands, sizeof(float) * (size_t)rows, commands);
    pld_graph *graph = recorded();
    const double seconds = time_frames(&optics, replay_frame, graph);
    pld_graph_free(graph);

    for (int is_graph = 0; is_graph < 2; is_graph++) {
        void *by_hand = cublas_frames_begin(&optics, is_graph);
        const double baseline = time_frames(&optics, cublas_frame, by_hand);
        cublas_frames_end(by_hand);
        report(job,
               (struct figures){SECONDS, seconds, baseline,
                                is_graph ? "a CUDA graph of cuBLAS and copies"
                                         : "cuBLAS and copies, call by call"},
               "an adaptive-optics frame, %d x %d, host to host, replayed", rows, columns);
    }
    free(optics.matrix);
    pld_host_free(optics.slopes);
    pld_host_free(optics.commands);
}

/* ---- Conjugate gradients */

enum { ITERATIONS = 200 };

struct solver {
    struct gradients gradients; /* first, for their functions */
    pld_graph *graphs[2];
    double *residuals; /* squared; one for each graph */
};

/* Like CuPy's solver it looks at every residual, but while the next iteration runs. */
static void iterate(void *state) {
    const struct solver *s = state;
    pld_future running = pld_replay(s->graphs[0]);
    for (int i = 1; i <= ITERATIONS; i++) {
        const pld_future previous = running;
        if (i < ITERATIONS) running = pld_replay(s->graphs[i % 2]);
        require_ok(pld_wait(previous));
        require(s->residuals[(i - 1) % 2] > 0, "every iteration to be needed");
    }
}

static void conjugate_gradients(const struct job *job) {
    const int64_t side = job->size;
    pld_use(pld_on_device(0));
    struct solver s = {gradients_make(side), .residuals = pld_host_alloc(2 * sizeof(double))};
    require(s.residuals, "pinned memory");
    for (int i = 0; i < 2; i++) {
        require_ok(pld_record_begin());
        gradients_iterate(&s.gradients);
        pld_read_async(&s.residuals[i], sizeof(double), s.gradients.rr);
        s.graphs[i] = recorded();
    }
    const double seconds =
        time_warm(&(struct trial){gradients_restart, iterate, gradients_check}, &s);
    report_beside_peer(
        (struct peer){"cupy-gradients", FOR_SCALE "CuPy's solver, call by call", side, job->target},
        seconds / ITERATIONS,
        "conjugate gradients on the GPU, 10^6 f64 unknowns, a replayed iteration");
    for (int i = 0; i < 2; i++) pld_graph_free(s.graphs[i]);
    pld_host_free(s.residuals);
}
#endif

const struct job graphs_jobs[] = {
    {"chain-replayed", ON_GPU(replay_chain), PLD_F32, {AT_MOST, 1, 0}, .size = 0},
    {"chain-submitted", ON_GPU(submit_chain_singly), PLD_F32, {AT_MOST, 1, 0}, .size = 0},
    {"frame", ON_GPU(optics_frame), PLD_F32, {AT_MOST, 1, 75e-6}, .size = 1300, 2500},
    {"gradients", ON_GPU(conjugate_gradients), PLD_F64, {FASTER, 2, 0}, .size = 1000},
    {0}};
