/* The first use of a function on a GPU, in one new process after another. */
#include "bench/operations/functions.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static char cache[] = "/tmp/pleiad-bench-XXXXXX";

struct rank_figures first_use(int64_t count) {
    require_ok(pld_init(NULL));
    require(setenv("XDG_CACHE_HOME", cache, 1) == 0, "a cache of its own");
    pld_use(pld_on_device(0));
    const pld_array x = pld_vector(PLD_F32, count);
    require_ok(pld_wait(pld_copy(x, pld_real(1))));
    const double start = seconds_now();
    require_ok(pld_wait(pld_map(x, plain_blend(), x, x, pld_real(2))));
    const double seconds = seconds_now() - start;
    double last;
    require_ok(pld_read_real(&last, pld_at(x, count - 1)));
    require(last == BLEND(1, 1, 2), "the function's value");
    require_ok(pld_shutdown());
    return (struct rank_figures){.seconds = seconds};
}

void time_first_uses(const struct job *job) {
    double *seconds =
        mmap(NULL, sizeof *seconds, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(seconds != MAP_FAILED && mkdtemp(cache), "shared memory and a temporary folder");
    for (int is_cached = 0; is_cached < 2; is_cached++) {
        int status = 1;
        const pid_t child = fork();
        if (child == 0) {
            *seconds = job->on_rank(job->size).seconds;
            _Exit(EXIT_SUCCESS);
        }
        require(child > 0 && waitpid(child, &status, 0) == child && !status, "a run in a process");
        report(
            job,
            (struct figures){SECONDS, *seconds, is_cached ? 20e-3 : 300e-3, FOR_SCALE "the limit"},
            "first use of a function on the GPU, %s",
            is_cached ? "from the cache on disk" : "compiled");
    }
    remove_folder(cache);
}
