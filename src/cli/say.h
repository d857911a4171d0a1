/* Standard error. Rank 0 speaks for all. */
#ifndef CLI_SAY_H
#define CLI_SAY_H

#include "base/error.h"
#include "cli/request.h"

typedef struct {
    int exit_status;
    char message[2 * ERROR_BYTES]; /* empty if there is nothing to say */
} outcome;

/* This rank's first failure, until the ranks have agreed on one. */
extern outcome failure;

/* Each keeps its message as that of the failure, unless there is one, and returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1);
bool complain_of_input(const request *asked, const char *format, ...) PRINTF_LIKE(2);

/* Whether a call of the library's did. If not, it complains of the input with pld_error. */
bool succeeded(const request *asked, pld_status status);

void say_failure(void);
void say_note(const request *asked, const char *note);

/* Shown only on a terminal. */
void progress_show(const char *doing, int seconds);
void progress_clear(void);

#endif
