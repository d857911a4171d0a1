/* The benchmark times Pleiad through its public interface, from submission to completion, beside a
 * baseline that is timed the same way. Every result is checked, outside the timing. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <pleiad.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Jobs */

struct target {
    enum { AT_MOST, FASTER, NO_TARGET } kind;
    double factor;
    double allowance; /* seconds on top of an AT_MOST */
};

enum { MOST_RANKS = 8 };

struct rank_figures {
    double seconds, bytes; /* the second is a peak of memory, or what was sent */
    double baseline;       /* in seconds, if the ranks have timed one */
};

struct job {
    const char *name;
    void (*run)(const struct job *job); /* in a process of its own, with the runtime started */
    bool needs_gpu;
    pld_type type;
    struct target target;
    int64_t size,
        columns; /* a length, or a matrix's rows and columns; a job may use the second otherwise */

    /* A slow baseline for one core. All of them run side by side, with nothing else running, and
     * the job finds what it returned in `prepared`. */
    void *(*prepare)(void *job);
    void *prepared;

    /* What each process does, where `run` starts ranks or forks. Such a job has no runtime. */
    struct rank_figures (*on_rank)(int64_t size);
};

/* For a job's `run` and `needs_gpu`. */
#ifdef HAVE_CUDA
#define ON_GPU(function) function, true
#else
#define ON_GPU(function) NULL, true
#endif
#define ON_ANY(function) function, false
#ifdef HAVE_MPI
#define ON_RANKS(function) function, false
#else
#define ON_RANKS(function) NULL, false
#endif

/* Each table ends with a job that has no name. */
extern const struct job functions_jobs[], reducers_jobs[], stencils_jobs[], selection_jobs[],
    vectors_jobs[], products_jobs[], trace_jobs[], graphs_jobs[], growth_jobs[], programs_jobs[],
    tasks_jobs[], cholesky_jobs[], mpi_jobs[], tensor_jobs[], fourier_jobs[], factor_jobs[];

void choose_placement(const struct job *job);
void choose_placement_of_chain(const struct job *job);
void idle_cores(const struct job *job);
void waiting_cores(const struct job *job);
void sort_workspace(const struct job *job);
void eigenvalues(const struct job *job);
void *run_dsterf(void *job);
void *run_dstebz(void *job);
void *run_dsterf_on_clusters(void *job);
void eigenvectors(const struct job *job);
void *run_dstemr(void *job);
void overlap_transfers(const struct job *job);
void stream_through_gpu(const struct job *job);
void scale_eigenvalues(const struct job *job);
void scale_sort(const struct job *job);
struct rank_figures eigenvalues_on_rank(int64_t order);
struct rank_figures sort_on_rank(int64_t count);
int ranks_for_cores(void); /* from 2 to MOST_RANKS */
struct rank_figures run_on_ranks(const struct job *job, int64_t size, int ranks);
void run_as_rank(const struct job *job, int64_t size);

/* Sizes */

extern struct machine {
    bool quick;
    int cores, gpus;
    int64_t host_bytes, gpu_bytes;
} machine;

/* The most elements, a power of 2, that a job may have if it holds so many copies of them. */
int64_t most_elements(pld_type type, int host_copies, int gpu_copies);

/* The job's size, or as much of it as fits. */
int64_t fitted_size(const struct job *job, int host_copies, int gpu_copies);

/* Measuring */

struct trial {
    void (*restore)(void *state); /* optional */
    void (*run)(void *state);     /* the only part that is timed */
    void (*check)(void *state);
};

double seconds_now(void);
double median_of(double *times, int count); /* sorts them */
double time_once(const struct trial *trial, void *state);

/* The median of as many runs as fit in `budget` seconds, within these limits. */
double time_median(const struct trial *trial, void *state, int fewest, double budget);

/* The same after a run that warms up, with the usual limits. */
double time_warm(const struct trial *trial, void *state);

/* On ranks: the median of the slowest one's times. All see the same, so they stop together. A
 * trial's `restore` must end in a collective call, so that they also start together. */
double time_together(const struct trial *trial, void *state);

/* Only differences mean anything. The host's figure is its peak so far. */
double bytes_in_use(bool on_gpu);

/* Reporting */

enum unit { SECONDS, CORES, BYTES };

/* Begins the name of a baseline that is not the same job, done alike on the same hardware. Its row
 * has no ratio. */
#define FOR_SCALE "for scale, "

struct figures {
    enum unit unit;
    double pleiad, baseline;
    const char *baseline_name;
};

void print_heading(const char *title);
void report(const struct job *job, struct figures figures, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The times that a script prints, which are 0 if its library is not installed. PYTHON names the
 * interpreter, and BENCH_PEERS the folder. The arguments end with NULL. */
void time_in_python(double *seconds, int count, const char *script, const char *const *arguments);

/* A job of peers.py. */
struct peer {
    const char *job, *name;
    int64_t size;
    struct target target;
};

void report_beside_peer(struct peer peer, double seconds, const char *what);

/* What trace_hooks.c finds. BENCH_HOOKS names that program. */
double trace_hook_seconds(void);

/* These end the job's process, with a message. */
__attribute__((noreturn)) void fail(const char *expected);
void require_ok(pld_status status);

static inline void require(bool condition, const char *expected) {
    if (!condition) fail(expected);
}

/* Host data */

size_t element_bytes(pld_type type);
const char *element_name(pld_type type);
int log2_of(int64_t power_of_two);

/* From malloc, with every page touched. */
void *touched_memory(size_t bytes);

/* Uniform in (-1, 1), and the same for the same seed. The type is PLD_F32 or PLD_F64. */
void *random_reals(pld_type type, int64_t count, uint64_t seed);
void fill_with_reals(pld_type type, void *reals, int64_t count, uint64_t seed);

/* Depends on every key, and not on their order. */
uint64_t fingerprint(pld_type type, const void *keys, int64_t count);
void require_in_order(pld_type type, const void *keys, int64_t count);
void require_sorted(pld_type type, const void *keys, int64_t count, uint64_t keys_fingerprint);

/* What a sort is given, and the place where its result is checked. */
struct keys {
    pld_type type;
    int64_t count;
    size_t bytes;
    void *unsorted, *sorted;
    uint64_t fingerprint;
};

struct keys random_keys(pld_type type, int64_t count);
void check_keys(const struct keys *keys);
void read_and_check_keys(const struct keys *keys, pld_array array);
void free_keys(const struct keys *keys);

/* Fills it with NaN, so that the next run must bring its own result. */
void spoil_array(pld_array array);

void remove_folder(const char *path); /* with all that it holds */

/* Ends the benchmark's own OpenMP threads, which would otherwise spin into the next timing. */
void dismiss_team(void);

void vqsort_floats(float *keys, int64_t count);

#ifdef __cplusplus
}
#endif

#endif
