/* What recording a trace adds to a call, and what the means to do so cost while none is recorded.
 * The table also has the jobs of command.c. */
#include "bench/command.h"

#include <stdlib.h>

struct chain {
    pld_array x;
    int64_t calls, added;
    bool labelled;
};

static void run_chain(void *state) {
    struct chain *chain = state;
    for (int64_t i = 0; i < chain->calls; i++) {
        if (chain->labelled) pld_trace_begin("step");
        pld_add(chain->x, chain->x, pld_int(1));
        if (chain->labelled) pld_trace_end();
    }
    require_ok(pld_sync());
    chain->added += chain->calls;
}

static void check_chain(void *state) {
    const struct chain *chain = state;
    int64_t sum;
    require_ok(pld_read_int(&sum, chain->x));
    require(sum == chain->added, "one addition for each call");
}

/* A fixed number of runs, which keeps the trace small. */
static double time_call(const struct job *job, bool labelled) {
    pld_use(job->needs_gpu ? pld_gpus(1) : pld_cpus(0));
    struct chain chain = {pld_scalar(PLD_I64), machine.quick ? 100 : job->size, 0, labelled};
    const double seconds = time_median(&(struct trial){NULL, run_chain, check_chain}, &chain, 7, 0);
    pld_free(chain.x);
    return seconds / (double)chain.calls;
}

static void restart(const char *trace) {
    require_ok(pld_shutdown());
    require_ok(pld_init(&(pld_config){.trace = trace}));
}

static void traced_call(const struct job *job) {
    char folder[] = "/tmp/pleiad-bench-XXXXXX";
    require(mkdtemp(folder), "a temporary folder");
    const double off = time_call(job, false);
    restart(folder);
    const double on = time_call(job, true);
    restart(NULL);
    remove_folder(folder);
    report(job, (struct figures){SECONDS, on, off, "tracing off"},
           "a small %s call in a chain, traced", job->needs_gpu ? "GPU" : "CPU");
}

static void labelled_call(const struct job *job) {
    const double plain = time_call(job, false), labelled = time_call(job, true);
    report(job, (struct figures){SECONDS, labelled, plain, "no label"},
           "a small CPU call with a label, tracing off");
}

static void hooks_of_call(const struct job *job) {
    report(job, (struct figures){SECONDS, trace_hook_seconds(), time_call(job, false), "the call"},
           "the hooks in a small CPU call, tracing off");
}

const struct job trace_jobs[] = {
    {"trace-cpu", ON_ANY(traced_call), PLD_I64, {NO_TARGET, 0, 0}, .size = 2000},
    {"trace-gpu", ON_GPU(traced_call), PLD_I64, {NO_TARGET, 0, 0}, .size = 2000},
    {"trace-off", ON_ANY(hooks_of_call), PLD_I64, {AT_MOST, 0.01, 0}, .size = 10000},
    {"trace-label", ON_ANY(labelled_call), PLD_I64, {NO_TARGET, 0, 0}, .size = 10000},
    {"command-start", ON_ANY(command_start), PLD_F64, {AT_MOST, 1, 0}, .size = 10},
    {"command-sort", ON_ANY(command_sort), PLD_F64, {FASTER, 10, 0}, .size = 10000000},
    {0}};
