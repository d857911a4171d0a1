/* Each of programs.c beside the quickest of its peers. */
#include "bench/programs/programs.h"

#include <stdio.h>

#ifdef HAVE_CUDA
#define BY_HAND(function, name) function, name
#else
#define BY_HAND(function, name) NULL, name
#endif

struct program {
    const char *what;
    double target;
    time_program *time;
    const char *peer_job; /* in programs.py, if there is one */
    int64_t size, quick_size;
    int in_a_row;
    time_program *by_hand;
    const char *by_hand_name;
};

#define NO_HAND NULL, NULL

static const struct program on_gpu[] = {
    {"sum of (2x + y)^2 in four calls, 2^28 f32, at first", 0.9, time_expression, "expression",
     1 << 28, 1 << 22, 3, NO_HAND},
    {"sum of (2x + y)^2 in four calls, 2^28 f32, after 4 s", 0.9, time_compiled_expression,
     "expression", 1 << 28, 1 << 22, 3, NO_HAND},
    {"sum of (2x + y)^2 in four calls, 2^20 f32", 0.5, time_expression, "expression", 1 << 20,
     1 << 16, 50, NO_HAND},
    {"softmax of rows in five calls, 16384 x 4096 f32", 1.1, time_softmax, "softmax", 16384, 256, 3,
     NO_HAND},
    {"Jacobi step in four calls on views, 8192^2 f32", 0.9, time_jacobi, "jacobi", 8192, 1024, 3,
     NO_HAND},
    {"an addition of 1000 f32", 0.6, time_addition, "addition", 1000, 1000, 1000,
     BY_HAND(time_addition_by_hand, "a bare launch")},
    {"a sum of 1000 f32, read back", 1.25, time_read_back, "read-back", 1000, 1000, 200, NO_HAND},
    {"an iteration of conjugate gradients, 10^4 f64", 0.6, time_gradients, "gradients", 100, 100,
     20, NO_HAND},
    {"an iteration of conjugate gradients, 10^6 f64", 0.85, time_gradients, "gradients", 1000, 200,
     20, NO_HAND},
    {"64 separate copies and sorts of 2^16 f32", 0.25, time_separate_sorts, NULL, 1 << 16, 1 << 12,
     2, BY_HAND(time_separate_sorts_by_hand, "CUB in turn")},
    {"a copy and sort of 2^20 f32", 1, time_sort, NULL, 1 << 20, 1 << 16, 20,
     BY_HAND(time_sort_by_hand, "CUB")},
    {"gemm 256^3 f32", 1, time_gemm, "gemm", 256, 256, 100, NO_HAND},
    {0}};

static const struct program on_cpus[] = {
    {"sum of (2x + y)^2 in four calls, 2^26 f32", 1, time_expression, "expression", 1 << 26,
     1 << 22, 3, NO_HAND},
    {"softmax of rows in five calls, 16384 x 4096 f32", 0.7, time_softmax, "softmax", 16384, 256, 3,
     NO_HAND},
    {"an addition of 1000 f32", 2, time_addition, "addition", 1000, 1000, 1000, NO_HAND},
    {"a sum of 1000 f32, read back", 4, time_read_back, "read-back", 1000, 1000, 200, NO_HAND},
    {"an iteration of conjugate gradients, 10^4 f64", 0.8, time_gradients, "gradients", 100, 100,
     20, NO_HAND},
    {0}};

enum { MOST_PROGRAMS = sizeof on_gpu / sizeof *on_gpu, WORD_BYTES = 64 };

static int64_t size_of(const struct program *program) {
    return machine.quick ? program->quick_size : program->size;
}

static void keep_quickest(struct figures *figures, double seconds, const char *name) {
    if (seconds > 0 && (!figures->baseline_name || seconds < figures->baseline))
        figures->baseline = seconds, figures->baseline_name = name;
}

/* One process times all of a library's jobs, since it takes seconds to start. */
static void time_peer(struct figures *figures, const struct program *programs, const char *library,
                      bool uses_gpu) {
    char jobs[MOST_PROGRAMS][WORD_BYTES];
    const char *arguments[MOST_PROGRAMS + 2] = {library, uses_gpu ? "gpu" : "cpu"};
    double seconds[MOST_PROGRAMS];
    int count = 0;
    for (const struct program *each = programs; each->what; each++) {
        if (!each->peer_job) continue;
        snprintf(jobs[count], WORD_BYTES, "%s:%lld:%d", each->peer_job, (long long)size_of(each),
                 each->in_a_row);
        arguments[2 + count] = jobs[count];
        count++;
    }
    time_in_python(seconds, count, "programs.py", arguments);
    for (int i = 0, k = 0; programs[i].what; i++)
        if (programs[i].peer_job) keep_quickest(&figures[i], seconds[k++], library);
}

static void run_programs(const struct job *job) {
    const struct program *programs = job->needs_gpu ? on_gpu : on_cpus;
    const char *const peers[] = {"JAX", "PyTorch", job->needs_gpu ? "CuPy" : "NumPy"};
    struct figures figures[MOST_PROGRAMS] = {{0}};
    for (size_t i = 0; i < sizeof peers / sizeof *peers; i++)
        time_peer(figures, programs, peers[i], job->needs_gpu);
    pld_use(job->needs_gpu ? pld_gpus(1) : pld_cpus(0));
    for (int i = 0; programs[i].what; i++) {
        const struct program *each = &programs[i];
        if (each->by_hand)
            keep_quickest(&figures[i], each->by_hand(size_of(each), each->in_a_row),
                          each->by_hand_name);
        figures[i].pleiad = each->time(size_of(each), each->in_a_row);
        if (figures[i].baseline_name)
            report(&(struct job){.target = {AT_MOST, each->target, 0}}, figures[i], "%s%s",
                   each->what, size_of(each) < each->size ? ", scaled down" : "");
        else
            printf("| %s | | | | | skipped: no peer is installed |\n", each->what);
    }
}

const struct job programs_jobs[] = {{"programs-gpu", ON_GPU(run_programs), PLD_F32, .size = 0},
                                    {"programs-cpu", ON_ANY(run_programs), PLD_F32, .size = 0},
                                    {0}};
