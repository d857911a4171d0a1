/* pleiad trace. The command counts as recording too, so the report is left to it: it is written
 * once, and also of a program that crashed. */
#include "cli/say.h"
#include "trace/report/folder.h"
#include "trace/report/report.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128 }; /* as a shell's */

/* A launcher ends all ranks as soon as one fails, and among them the one that would report. */
static const double patience_after_failure = 2;

/* A signal for the command is for the program. One from the terminal has reached it already. */
static int wait_for(pid_t program, const sigset_t *signals) {
    int status = 0;
    for (siginfo_t info; !waitpid(program, &status, WNOHANG);)
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD && info.si_code == SI_USER)
            kill(program, info.si_signo);
    return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Returns whether it started, and keeps its exit status as the command's. */
static bool run_program(char *const *words) {
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, usual;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++) sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, &signals, &usual);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &usual);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t program;
    const int error = posix_spawnp(&program, words[0], NULL, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    if (error)
        failure.exit_status = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    else
        failure.exit_status = wait_for(program, &signals);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return !error || complain("%s: cannot run it: %s", words[0], strerror(error));
}

/* Writes the report and shows its summary. Returns why not, or NULL. */
static const char *report(const char *folder) {
    const char *why = report_write(folder);
    if (why) return why;
    char path[PATH_MAX + sizeof FOLDER_SUMMARY];
    snprintf(path, sizeof path, "%s/" FOLDER_SUMMARY, folder);
    FILE *summary = fopen(path, "r");
    if (!summary) {
        fputs("pleiad: nothing was recorded: the program did not start Pleiad, or set another "
              "folder for its trace\n",
              stderr);
        return NULL;
    }
    signal(SIGPIPE, SIG_IGN);
    char text[BUFSIZ];
    for (size_t bytes; (bytes = fread(text, 1, sizeof text, summary));)
        fwrite(text, 1, bytes, stderr);
    fclose(summary);
    fprintf(stderr, "\nThe time line is %s/" FOLDER_PAGE "\n", folder);
    return NULL;
}

bool run_trace(const request *asked) {
    static struct folder folder;
    const char *path = asked->output ? asked->output : "pleiad-trace";
    int error = folder_enter(&folder, path);
    if (!error && setenv("PLEIAD_TRACE", folder.path, 1)) error = errno;
    if (error) return complain("%s: cannot put a trace there: %s", path, strerror(error));
    if (!run_program(asked->program)) return false;
    const char *why =
        folder_leave(&folder, report, failure.exit_status ? patience_after_failure : 0);
    return !why || complain("%s: cannot write the trace: %s", folder.path, why);
}
