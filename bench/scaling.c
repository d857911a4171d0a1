/* Scaling over ranks of one core each. The job runs `mpirun bench --rank NAME SIZE` for each number
 * of ranks, and reads the line that rank 0 prints: see ranks.c. */
#include "bench/bench.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static __attribute__((noreturn)) void become_mpirun(const struct job *job, int64_t size,
                                                    int ranks) {
    char self[PATH_MAX] = "", rank_count[16], size_text[32];
    require(readlink("/proc/self/exe", self, sizeof self - 1) > 0, "the benchmark's own path");
    snprintf(rank_count, sizeof rank_count, "%d", ranks);
    snprintf(size_text, sizeof size_text, "%" PRId64, size);
    const char *mpirun = getenv("BENCH_MPIRUN");
    require(mpirun && freopen("/dev/null", "r", stdin), "BENCH_MPIRUN, which `make bench` sets");
    execlp(mpirun, mpirun, "-np", rank_count, self, "--rank", job->name, size_text, (char *)NULL);
    fail("the launcher that BENCH_MPIRUN names");
}

int ranks_for_cores(void) {
    int ranks = MOST_RANKS;
    while (ranks > 2 && ranks > machine.cores) ranks /= 2;
    return ranks;
}

struct rank_figures run_on_ranks(const struct job *job, int64_t size, int ranks) {
    int ends[2];
    require(pipe(ends) == 0, "a pipe");
    pid_t child = fork();
    require(child >= 0, "a new process");
    if (child == 0) {
        require(dup2(ends[1], STDOUT_FILENO) >= 0, "a pipe from rank 0");
        close(ends[0]);
        close(ends[1]);
        become_mpirun(job, size, ranks);
    }
    close(ends[1]);

    FILE *output = fdopen(ends[0], "r");
    require(output != NULL, "a pipe from rank 0");
    struct rank_figures figures = {0};
    for (char line[256]; fgets(line, sizeof line, output);)
        if (sscanf(line, "figures %lf %lf %lf", &figures.seconds, &figures.bytes,
                   &figures.baseline) != 3)
            fputs(line, stderr);
    fclose(output);
    int status;
    require(waitpid(child, &status, 0) == child && status == 0, "every rank to succeed");
    require(figures.seconds > 0, "figures from rank 0");
    return figures;
}

/* The job's target holds for MOST_RANKS. Memory has a row where the ranks have a part of `bytes`.
 */
static void scale(const struct job *job, int64_t size, const char *what, double bytes) {
    const struct job untargeted = {.target = {NO_TARGET, 0, 0}};
    const struct job four_parts = {.target = {AT_MOST, 4, 0}};
    double alone = 0;
    for (int ranks = 1; ranks <= MOST_RANKS && ranks <= machine.cores; ranks *= 2) {
        struct rank_figures found = run_on_ranks(job, size, ranks);
        if (ranks == 1) alone = found.seconds;
        const char *plural = ranks == 1 ? "" : "s";
        report(ranks == MOST_RANKS ? job : &untargeted,
               (struct figures){SECONDS, found.seconds, alone, "1 rank"},
               "%s, on %d rank%s of one core", what, ranks, plural);
        if (bytes > 0)
            report(&four_parts, (struct figures){BYTES, found.bytes, bytes / ranks, "its part"},
                   "%s, on %d rank%s: the largest peak of memory", what, ranks, plural);
    }
}

void scale_eigenvalues(const struct job *job) {
    int64_t order = machine.quick ? job->size / 8 : job->size;
    char what[64];
    snprintf(what, sizeof what, "all eigenvalues, n = %" PRId64 ", f64", order);
    scale(job, order, what, 0);
}

void scale_sort(const struct job *job) {
    int64_t count = fitted_size(job, 6, 0);
    char what[64];
    snprintf(what, sizeof what, "sort 2^%d %s", log2_of(count), element_name(job->type));
    scale(job, count, what, (double)count * (double)element_bytes(job->type));
}
