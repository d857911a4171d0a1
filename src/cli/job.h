/* The steps that the commands share: read, start, wait, stop and write. A step that returns false
 * has said why. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/request.h"
#include "io/formats.h"

/* Each prints a line on standard error, and returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1);
bool complain_of_input(const request *asked, const char *format, ...) PRINTF_LIKE(2);

bool job_read(contents *input, const request *asked);

/* Fills in a range's open end, and checks it against the `length` `things` that there are. */
bool job_settle_range(index_range *range, const request *asked, int64_t length, const char *things);

/* Starts the runtime. `core_seconds` estimates how much of one core's time a GPU could save. */
bool job_start(const request *asked, double core_seconds);

/* Dense contents are wrapped, and must stay until job_stop. */
pld_array job_array(const contents *data);

/* Makes room for dense contents. */
bool job_allocate(contents *data, const request *asked);

/* Waits for the work, showing `doing` meanwhile, and stops the runtime. That brings wrapped
 * contents up to date. */
bool job_stop(const request *asked, pld_future work, const char *doing);

bool job_write(const request *asked, const contents *result);

/* For what was printed through stdio. */
bool job_flush(void);

#endif
