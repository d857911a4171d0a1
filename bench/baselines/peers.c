/* What other programs time while this process is idle: peers.py, and trace_hooks. */
#include "bench/bench.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return (char *)(value ? value : otherwise);
}

/* 0 if it prints nothing, or is not there. */
static double seconds_printed_by(char *const *arguments) {
    char number[64];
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
    const ssize_t length = read(ends[0], number, sizeof number - 1);
    close(ends[0]);
    number[length > 0 ? length : 0] = '\0';
    return strtod(number, NULL);
}

/* 0 if its library is not installed. */
static double peer_seconds(const char *name, int64_t size) {
    char number[64];
    snprintf(number, sizeof number, "%lld", (long long)size);
    char *const arguments[] = {setting("PYTHON", "python3"),
                               setting("BENCH_PEERS", "bench/baselines/peers.py"), (char *)name,
                               number, NULL};
    require(access(arguments[1], R_OK) == 0, "BENCH_PEERS to name peers.py");
    return seconds_printed_by(arguments);
}

double trace_hook_seconds(void) {
    const double seconds =
        seconds_printed_by((char *[]){setting("BENCH_HOOKS", "build/bench/trace_hooks"), NULL});
    require(seconds > 0, "BENCH_HOOKS to name trace_hooks");
    return seconds;
}

void report_beside_peer(struct peer peer, double seconds, const char *what) {
    const double baseline = peer_seconds(peer.job, peer.size);
    if (baseline > 0)
        report(&(struct job){.target = peer.target},
               (struct figures){SECONDS, seconds, baseline, peer.name}, "%s", what);
    else
        printf("| %s | | %s | | | skipped: not installed |\n", what, peer.name);
}
