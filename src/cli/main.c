#include "cli/job.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* If a standard stream is closed, a file that the runtime opens would take its number and receive
 * the results. Opened the wrong way round, the stand-in still fails every use. */
static void hold_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int count, char **words) {
    hold_standard_streams();
    request asked;
    bool parsed = request_parse(&asked, count, words);
    if (!parsed) failure.exit_status = EXIT_USAGE;
    if (parsed && asked.command == TRACE) {
        /* Under a launcher it is the program that joins the other ranks. */
        if (!asked.run(&asked) && !failure.exit_status) failure.exit_status = EXIT_FAILURE;
        if (failure.message[0]) say_failure();
        return failure.exit_status;
    }
    signal(SIGPIPE, SIG_IGN);
    job_stop(job_join(&asked) && job_agree(parsed) && asked.run(&asked));
    return failure.exit_status;
}
