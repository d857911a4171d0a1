/* Is the default placement nearly as good as the better of CPUs and GPUs, at every size? */
#include "bench/bench.h"

#include <math.h>
#include <stdlib.h>

/* A run this long owes nothing to start-up, so it stands for the warm runs too. */
#define LONG_RUN_SECONDS 2.0

/* One run shorter than this is too noisy to stand alone. */
#define SHORT_RUN_SECONDS 0.2

enum { TEAM_FROM = 1 << 22, FRESH_RUNTIMES = 3 };

struct state {
    int64_t count;
    int additions;
    float *x, *y;
    int64_t added; /* x is y times this; it stays far below 2^24, so the sums are exact */
};

static float addend(int64_t i) { return (float)(1 + ((i ^ i >> 8 ^ i >> 20) & 7)); }

static void run_additions(void *state) {
    struct state *s = state;
    pld_array x = pld_wrap_vector(PLD_F32, s->count, s->x);
    pld_array y = pld_wrap_vector(PLD_F32, s->count, s->y);
    for (int i = 0; i < s->additions; i++) pld_add(x, x, y);
    pld_future x_is_back = pld_free(x);
    pld_free(y);
    require_ok(pld_wait(x_is_back));
    s->added += s->additions;
}

static void check_additions(void *state) {
    const struct state *s = state;
    require_ok(pld_sync());
    int64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong) if (s->count >= TEAM_FROM)
    for (int64_t i = 0; i < s->count; i++) wrong += s->x[i] != (float)s->added * addend(i);
    dismiss_team();
    require(wrong == 0, "exact sums in the caller's memory");
}

enum { FIRST, WARM, KINDS_OF_RUN };

static void time_under(double seconds[KINDS_OF_RUN], pld_place (*place)(int), struct state *s) {
    const struct trial trial = {NULL, run_additions, check_additions};
    double firsts[FRESH_RUNTIMES];
    int runs = 0;
    do {
        require_ok(pld_shutdown());
        require_ok(pld_init(NULL));
        pld_use(place ? place(0) : pld_anywhere());
        firsts[runs++] = time_once(&trial, s);
    } while (runs < FRESH_RUNTIMES && firsts[0] < SHORT_RUN_SECONDS);
    seconds[WARM] = seconds[FIRST] = median_of(firsts, runs);
    if (seconds[FIRST] < LONG_RUN_SECONDS)
        seconds[WARM] = time_median(&trial, s, seconds[FIRST] < SHORT_RUN_SECONDS ? 3 : 1, 0.05);
}

static void report_run(const struct job *job, const struct state *s, const char *run,
                       double anywhere, double cpus, double gpus) {
    report(job,
           (struct figures){SECONDS, anywhere, fmin(cpus, gpus),
                            gpus < cpus ? "`pld_gpus`" : "`pld_cpus`"},
           "default placement, %d addition%s of 10^%.0f wrapped f32, %s", s->additions,
           s->additions == 1 ? "" : "s", log10((double)s->count), run);
}

static void compare_short_chains(const struct job *job, struct state *s) {
    for (s->additions = 1; s->additions <= 50; s->additions += 49) {
        double anywhere[KINDS_OF_RUN], cpus[KINDS_OF_RUN],
            gpus[KINDS_OF_RUN] = {INFINITY, INFINITY};
        time_under(anywhere, NULL, s);
        time_under(cpus, pld_cpus, s);
        if (machine.gpus) time_under(gpus, pld_gpus, s);
        for (int run = FIRST; run <= WARM; run++)
            report_run(job, s, run == FIRST ? "first run" : "warm", anywhere[run], cpus[run],
                       gpus[run]);
    }
}

static double time_chain(pld_place place, struct state *s, int additions) {
    const struct trial trial = {NULL, run_additions, check_additions};
    pld_use(place);
    s->additions = 1;
    time_once(&trial, s);
    s->additions = additions;
    return time_median(&trial, s, 1, 0.15);
}

/* The CPUs are out if a hundredth of the chain takes them a twentieth of the GPU's time. */
static void compare_long_chain(const struct job *job, struct state *s) {
    const double gpus = machine.gpus ? time_chain(pld_gpus(0), s, 1000) : INFINITY;
    const bool is_close = gpus < SHORT_RUN_SECONDS || time_chain(pld_cpus(0), s, 10) < gpus / 20;
    const double cpus = is_close ? time_chain(pld_cpus(0), s, 1000) : INFINITY;
    const double anywhere = time_chain(pld_anywhere(), s, 1000);
    report_run(job, s, "warm", anywhere, cpus, gpus);
}

static void at_each_size(const struct job *job,
                         void (*compare)(const struct job *, struct state *)) {
    int64_t most = fitted_size(job, 2, 2);
    for (int64_t count = 1000; count <= most; count *= 10) {
        size_t bytes = (size_t)count * sizeof(float);
        struct state s = {count, 0, touched_memory(bytes), touched_memory(bytes), 1};
#pragma omp parallel for if (count >= TEAM_FROM)
        for (int64_t i = 0; i < count; i++) s.x[i] = s.y[i] = addend(i);
        dismiss_team();
        compare(job, &s);
        free(s.x);
        free(s.y);
    }
}

void choose_placement(const struct job *job) { at_each_size(job, compare_short_chains); }
void choose_placement_of_chain(const struct job *job) { at_each_size(job, compare_long_chain); }
