/* What other programs time while this process is idle: the Python scripts here, and trace_hooks. */
#include "bench/bench.h"

#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return (char *)(value ? value : otherwise);
}

/* They are 0 if it prints nothing, or is not there. */
static void read_numbers_from(double *numbers, int count, char *const *arguments) {
    char text[4096], *next = text;
    int ends[2];
    require(pipe(ends) == 0, "a pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child;
    const bool started = !posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    int status = 0;
    require(!started || (waitpid(child, &status, 0) == child && !status),
            "a timing program to succeed");
    const ssize_t length = read(ends[0], text, sizeof text - 1);
    close(ends[0]);
    text[length > 0 ? length : 0] = '\0';
    for (int i = 0; i < count; i++) numbers[i] = strtod(next, &next);
}

void time_in_python(double *seconds, int count, const char *script, const char *const *arguments) {
    char path[PATH_MAX], *words[32] = {setting("PYTHON", "python3"), "-B", path};
    snprintf(path, sizeof path, "%s/%s", setting("BENCH_PEERS", "bench/baselines"), script);
    require(access(path, R_OK) == 0, "BENCH_PEERS to name the folder of peers.py");
    for (size_t i = 3; *arguments; i++) {
        require(i + 1 < sizeof words / sizeof *words, "room for every argument");
        words[i] = (char *)*arguments++;
    }
    read_numbers_from(seconds, count, words);
}

double trace_hook_seconds(void) {
    double seconds;
    read_numbers_from(&seconds, 1,
                      (char *[]){setting("BENCH_HOOKS", "build/bench/trace_hooks"), NULL});
    require(seconds > 0, "BENCH_HOOKS to name trace_hooks");
    return seconds;
}

void report_beside_peer(struct peer peer, double seconds, const char *what) {
    char size[64];
    double baseline;
    snprintf(size, sizeof size, "%lld", (long long)peer.size);
    time_in_python(&baseline, 1, "peers.py", (const char *[]){peer.job, size, NULL});
    if (baseline > 0)
        report(&(struct job){.target = peer.target},
               (struct figures){SECONDS, seconds, baseline, peer.name}, "%s", what);
    else
        printf("| %s | | %s | | | skipped: not installed |\n", what, peer.name);
}
