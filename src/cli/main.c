#include "cli/job.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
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
    signal(SIGPIPE, SIG_IGN);
    request asked;
    if (request_parse(&asked, count, words)) return asked.run(&asked) ? EXIT_SUCCESS : EXIT_FAILURE;
    fputs("Try \"pleiad --help\".\n", stderr);
    return EXIT_USAGE;
}
