#include "tests/bench/bench.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_RUNS = 31, QUICK_ELEMENTS = 1 << 22 };

void fail(const char *expected) {
    fprintf(stderr, "bench: expected %s\n", expected);
    _Exit(EXIT_FAILURE);
}

void require_ok(pld_status status) {
    if (status == PLD_OK) return;
    fprintf(stderr, "bench: %s: %s\n", pld_status_name(status), pld_error());
    _Exit(EXIT_FAILURE);
}

int64_t most_elements(pld_type type, int host_copies, int gpu_copies) {
    int64_t count = machine.quick ? QUICK_ELEMENTS : (int64_t)1 << 40;
    int64_t size = (int64_t)element_bytes(type);
    while (count * size * host_copies > machine.host_bytes / 4 * 3) count /= 2;
    while (machine.gpus && count * size * gpu_copies > machine.gpu_bytes / 4 * 3) count /= 2;
    return count;
}

int64_t fitted_size(const struct job *job, int host_copies, int gpu_copies) {
    int64_t most = most_elements(job->type, host_copies, gpu_copies);
    return job->size < most ? job->size : most;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double time_once(const struct trial *trial, void *state) {
    if (trial->restore) trial->restore(state);
    double start = seconds_now();
    trial->run(state);
    double elapsed = seconds_now() - start;
    trial->check(state);
    return elapsed;
}

static int compare_times(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double time_median(const struct trial *trial, void *state, int fewest, double budget) {
    double times[MOST_RUNS], end = seconds_now() + budget;
    int runs = 0;
    do times[runs++] = time_once(trial, state);
    while (runs < MOST_RUNS && (runs < fewest || seconds_now() < end));
    qsort(times, (size_t)runs, sizeof *times, compare_times);
    return (times[(runs - 1) / 2] + times[runs / 2]) / 2;
}

double time_warm(const struct trial *trial, void *state) {
    double first = time_once(trial, state);
    return time_median(trial, state, first < 0.1 ? 5 : 3, 0.3);
}

void print_heading(void) {
    puts("\n| Job | Pleiad | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|");
}

static void print_amount(enum unit unit, double amount) {
    if (unit == CORES)
        printf(amount == 1 ? "%.0f core" : "%.3f cores", amount);
    else if (unit == BYTES)
        printf("%.0f MiB", amount / (1 << 20));
    else if (amount < 0.9995e-3)
        printf("%.3g us", amount * 1e6);
    else if (amount < 0.9995)
        printf("%.3g ms", amount * 1e3);
    else
        printf("%.3g s", amount);
}

void report(const struct job *job, struct figures figures, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("| ");
    vprintf(format, arguments);
    va_end(arguments);

    printf(" | ");
    print_amount(figures.unit, figures.pleiad);
    printf(" | ");
    if (figures.baseline_name) printf("%s: ", figures.baseline_name);
    print_amount(figures.unit, figures.baseline);

    struct target target = job->target;
    bool met;
    if (target.kind == FASTER) {
        double ratio = figures.baseline / figures.pleiad;
        printf(" | %.*fx %s | %gx faster", ratio < 10 ? 2 : 0, ratio < 1 ? 1 / ratio : ratio,
               ratio < 1 ? "slower" : "faster", target.factor);
        met = ratio >= target.factor;
    } else {
        printf(" | %.2fx | at most %gx", figures.pleiad / figures.baseline, target.factor);
        if (target.allowance > 0) printf(" + %g us", target.allowance * 1e6);
        met = figures.pleiad <= target.factor * figures.baseline + target.allowance;
    }
    printf(" | %s |\n", met ? "yes" : "**no**");
    fflush(stdout);
}
