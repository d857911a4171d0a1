/* bench [--quick] [NAME...] prints a Markdown page of the jobs whose names begin with a NAME, or
 * of all. It fails if a result is wrong, but not if a target is missed. */
#include "bench/bench.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct job main_jobs[] = {
    {"cores-idle", ON_ANY(idle_cores), PLD_I32, {AT_MOST, 0.05, 0}, .size = 1 << 24},
    {"cores-waiting", ON_GPU(waiting_cores), PLD_I32, {AT_MOST, 2, 0}, .size = 1 << 28},
    {"workspace-gpu", ON_GPU(sort_workspace), PLD_I32, {AT_MOST, 1.05, 0}, .size = 1 << 28},
    {"workspace-cpu", ON_ANY(sort_workspace), PLD_I32, {AT_MOST, 1.05, 0}, .size = 1 << 28},
    {"eigen-gpu", ON_GPU(eigenvalues), PLD_F64, {FASTER, 400, 0}, .size = 32768, 1, run_dsterf},
    {"eigen-cpus", ON_ANY(eigenvalues), PLD_F64, {FASTER, 8, 0}, .size = 32768, 0, run_dsterf},
    {"eigen-core", ON_ANY(eigenvalues), PLD_F64, {FASTER, 12, 0}, .size = 4096, 1, run_dstebz},
    {"eigen-clusters",
     ON_GPU(eigenvalues),
     PLD_F64,
     {NO_TARGET, 0, 0},
     .size = 32768,
     1,
     run_dsterf_on_clusters},
    {"placement-chain",
     ON_ANY(choose_placement_of_chain),
     PLD_F32,
     {AT_MOST, 1.25, 0},
     .size = 1000000000},
    {"placement-short",
     ON_ANY(choose_placement),
     PLD_F32,
     {AT_MOST, 2, 100e-6},
     .size = 1000000000},
    {"overlap", ON_GPU(overlap_transfers), PLD_F32, {AT_MOST, 1.25, 0}, .size = 1 << 30},
    {"streaming", ON_GPU(stream_through_gpu), PLD_F32, {AT_MOST, 2.5, 0}, .size = 1 << 28},
    {"ranks-eigen",
     ON_RANKS(scale_eigenvalues),
     PLD_F64,
     {FASTER, 6, 0},
     .size = 16384,
     .on_rank = eigenvalues_on_rank},
    {"ranks-sort",
     ON_RANKS(scale_sort),
     PLD_F32,
     {FASTER, 5.5, 0},
     .size = 1 << 28,
     .on_rank = sort_on_rank},
    {0}};

static const struct job *const groups[] = {
    main_jobs,     functions_jobs, reducers_jobs, stencils_jobs, selection_jobs, vectors_jobs,
    products_jobs, trace_jobs,     graphs_jobs,   growth_jobs,   programs_jobs,  tasks_jobs,
    cholesky_jobs, tensor_jobs,    fourier_jobs,  factor_jobs,
#ifdef HAVE_MPI
    mpi_jobs
#endif
};

enum { MOST_JOBS = 192 };
static struct job jobs[MOST_JOBS];
static int job_count;

struct machine machine;
static struct machine *survey; /* shared with the process that looks at the devices */
static bool selected[MOST_JOBS];

/* Each job has a fresh runtime and a peak of memory of its own. This process must therefore never
 * start CUDA or OpenMP, which do not survive a fork. */
static bool run_apart(const struct job *job) {
    fflush(stdout);
    pid_t child = fork();
    require(child >= 0, "a new process");
    if (child == 0) {
        if (!job->on_rank) require_ok(pld_init(NULL));
        job->run(job);
        if (!job->on_rank) require_ok(pld_shutdown());
        exit(EXIT_SUCCESS);
    }
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

static void survey_devices(const struct job *job) {
    (void)job;
    survey->gpus = pld_gpu_count();
    printf("# Figures\n\nOne run of the [benchmark](speed.md) of Pleiad %s%s. A ratio is Pleiad's\n"
           "figure over the baseline's, so above 1 Pleiad is slower or larger. Both sides use the\n"
           "device that the job names, unless the baseline names another. The devices are:\n\n",
           pld_version(), machine.quick ? ", with small sizes" : "");
    for (int i = 0; i < pld_device_count(); i++) {
        pld_device device;
        require_ok(pld_get_device(&device, i));
        printf("- %s: %d %s, %.0f GiB\n", device.name, device.cores,
               device.is_gpu ? "multiprocessors" : "cores", (double)device.total_bytes / (1 << 30));
        if (!device.is_gpu) survey->host_bytes += device.free_bytes;
        if (!device.is_gpu) survey->cores += device.cores;
        if (device.is_gpu && i == 0) survey->gpu_bytes = device.free_bytes;
    }
}

static bool can_run(const struct job *job) { return job->run && (!job->needs_gpu || machine.gpus); }

static void prepare_all(void) {
    pthread_t threads[MOST_JOBS];
    struct job *started[MOST_JOBS];
    int count = 0;
    for (int i = 0; i < job_count; i++) {
        if (!selected[i] || !jobs[i].prepare || !can_run(&jobs[i])) continue;
        require(pthread_create(&threads[count], NULL, jobs[i].prepare, &jobs[i]) == 0, "a thread");
        started[count++] = &jobs[i];
    }
    for (int i = 0; i < count; i++) pthread_join(threads[i], &started[i]->prepared);
}

/* A job goes in the table whose prefix begins its name, or else in one of these two. */
enum { GPU_TABLE = 2, CPU_TABLE };
static const struct {
    const char *title, *prefix;
} tables[] = {{"Programs on the GPU", "programs-gpu"},
              {"Programs on the CPUs", "programs-cpu"},
              [GPU_TABLE] = {"On the GPU", NULL},
              [CPU_TABLE] = {"On the CPUs", NULL},
              {"Tensors and transforms", "tensors-"},
              {"Factorisations", "factor-"},
              {"Task graphs", "tasks-"},
              {"Default placement", "placement-"},
              {"Ranks", "ranks-"},
              {"Growth", "growth-"},
              {"Idle cores", "cores-"},
              {"Workspace", "workspace-"},
              {"Tracing", "trace-"}};
enum { TABLES = sizeof tables / sizeof *tables };

static int table_of(const struct job *job) {
    for (int i = 0; i < TABLES; i++)
        if (tables[i].prefix && strncmp(job->name, tables[i].prefix, strlen(tables[i].prefix)) == 0)
            return i;
    return job->needs_gpu ? GPU_TABLE : CPU_TABLE;
}

/* Returns false if it failed. */
static bool run_job(const struct job *job) {
    if (!can_run(job)) {
        printf("| %s | | | | | skipped: no %s |\n", job->name, job->needs_gpu ? "GPU" : "MPI");
        return true;
    }
    fflush(stdout);
    if (job->prepare && !job->prepared) prepare_all();
    if (run_apart(job)) return true;
    printf("| %s | | | | | FAILED |\n", job->name);
    return false;
}

static bool select_jobs(const char *prefix) {
    bool found = false;
    for (int i = 0; i < job_count; i++)
        if (strncmp(jobs[i].name, prefix, strlen(prefix)) == 0) found = selected[i] = true;
    return found;
}

static bool read_arguments(int count, char **arguments) {
    bool named = false;
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "--quick") == 0) {
            machine.quick = true;
        } else if (select_jobs(arguments[i])) {
            named = true;
        } else {
            fprintf(stderr, "bench: no job is named %s\nusage: bench [--quick] [NAME...]\n",
                    arguments[i]);
            for (int j = 0; j < job_count; j++) fprintf(stderr, "  %s\n", jobs[j].name);
            return false;
        }
    }
    return named || select_jobs("");
}

/* bench --rank NAME SIZE is how a job starts its ranks. */
static bool ran_as_rank(int count, char **arguments) {
    if (count != 4 || strcmp(arguments[1], "--rank") != 0) return false;
    for (int i = 0; i < job_count; i++) {
        if (!jobs[i].on_rank || strcmp(jobs[i].name, arguments[2]) != 0) continue;
        run_as_rank(&jobs[i], strtoll(arguments[3], NULL, 10));
        return true;
    }
    return false;
}

int main(int count, char **arguments) {
    for (size_t i = 0; i < sizeof groups / sizeof(const struct job *); i++)
        for (const struct job *job = groups[i]; job->name; job++) {
            require(job_count < MOST_JOBS, "room for every job");
            jobs[job_count++] = *job;
        }
    if (ran_as_rank(count, arguments)) return EXIT_SUCCESS;
    if (!read_arguments(count, arguments)) return 2;
    survey = mmap(NULL, sizeof *survey, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(survey != MAP_FAILED, "shared memory");
    *survey = machine;
    if (!run_apart(&(struct job){.run = survey_devices})) return EXIT_FAILURE;
    machine = *survey;

    int failures = 0;
    for (int table = 0; table < TABLES; table++)
        for (int i = 0, rows = 0; i < job_count; i++) {
            if (!selected[i] || table_of(&jobs[i]) != table) continue;
            if (!rows++) print_heading(tables[table].title);
            failures += !run_job(&jobs[i]);
        }
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
