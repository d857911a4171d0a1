#include "cli/say.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

outcome failure;
static bool progress_shown;

static const char *input_name(const request *asked) {
    return asked->input ? asked->input : "standard input";
}

bool complain(const char *format, ...) {
    if (failure.message[0]) return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    return false;
}

bool complain_of_input(const request *asked, const char *format, ...) {
    char cause[ERROR_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return complain("%s: %s", input_name(asked), cause);
}

bool succeeded(const request *asked, pld_status status) {
    return status == PLD_OK || complain_of_input(asked, "%s", pld_error());
}

void say_failure(void) {
    progress_clear();
    if (failure.message[0]) fprintf(stderr, "pleiad: %s\n", failure.message);
    if (failure.exit_status == EXIT_USAGE) fputs("Try \"pleiad --help\".\n", stderr);
}

void say_note(const request *asked, const char *note) {
    if (pld_rank() == 0) fprintf(stderr, "pleiad: %s: %s\n", input_name(asked), note);
}

void progress_show(const char *doing, int seconds) {
    if (pld_rank() != 0 || !isatty(STDERR_FILENO)) return;
    fprintf(stderr, "\r\033[Kpleiad: %s...", doing);
    if (seconds > 0) fprintf(stderr, " %d s", seconds);
    progress_shown = true;
}

void progress_clear(void) {
    if (progress_shown) fputs("\r\033[K", stderr);
    progress_shown = false;
}
