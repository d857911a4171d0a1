/* The runtime's life in the command. A step that returns false has complained, perhaps on one rank
 * alone. That rank goes straight to job_stop, where it meets the others in their next job_agree. So
 * a job_agree must lie between any such step and the next call of the library. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/say.h"

/* Under a launcher, starts the runtime on all ranks. One process starts it only in job_start, when
 * it knows whether a GPU would pay. */
bool job_join(const request *asked);

/* Whether every rank is `done`. If not, the first failure is said, once. */
bool job_agree(bool done);

/* Agrees, and has the runtime running. `core_seconds` estimates how much of one core's time a GPU
 * could save. */
bool job_start(const request *asked, double core_seconds);

/* Waits for the work, showing `doing` meanwhile. */
bool job_wait(const request *asked, pld_future work, const char *doing);

/* Agrees, and stops the runtime if it is running. Wrapped contents must stay until then. */
bool job_stop(bool done);

/* The threads that reading and writing may use. */
int job_threads(void);

#endif
