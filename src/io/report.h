/* What a reader or a writer has to say. Whoever shows it adds the file's name. */
#ifndef IO_REPORT_H
#define IO_REPORT_H

#include "base/error.h"
#include "io/span.h"

#include <stdint.h>

enum { REPORT_NOTES = 8, NOTE_BYTES = 200 };

typedef struct {
    pld_status status;
    int system_error; /* errno, if that was the cause */
    char message[ERROR_BYTES / 2];
    int note_count;
    char notes[REPORT_NOTES][NOTE_BYTES]; /* what was skipped or assumed */
} io_report;

/* These three return false. The status is PLD_E_FILE, or PLD_E_MEMORY if memory is the cause. */
bool io_fail(io_report *report, const char *format, ...) PRINTF_LIKE(2);
bool io_fail_system(io_report *report, const char *action, int error);
bool io_fail_memory(io_report *report);

/* Adds to the message of a failure, and returns false. */
bool io_fail_more(io_report *report, const char *format, ...) PRINTF_LIKE(2);

/* Starts a failure's message with the number of the line at `at`. io_fail_more gives the cause. */
io_report *io_blame(io_report *report, span text, const char *at);

/* Whether a call of the library's did. If not, the report takes its status and message. */
bool io_succeeded(pld_status status, io_report *report);

void io_note(io_report *report, const char *format, ...) PRINTF_LIKE(2);

bool is_utf8(span text);

/* The start of some text in quotes, safe to show on a terminal. */
typedef struct {
    char text[64];
} excerpt;
excerpt excerpt_of(span text);

/* The number, from 1, of the line that holds `at`. Linear, so it is for messages. */
int64_t line_number(span text, const char *at);
int64_t count_lines(span text);

static inline const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

#endif
