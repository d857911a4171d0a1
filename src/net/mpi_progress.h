/* Carries messages by plain MPI, for a program that has started StarPU itself. StarPU-MPI is then
 * the program's to start or not: it can be started only once at a time, does not say whether it has
 * been, and never forgets a communicator. */
#ifndef NET_MPI_PROGRESS_H
#define NET_MPI_PROGRESS_H

#include "net/ranks.h"

#include <mpi.h>

/* It has the communicator to itself. Stopping waits for all that was posted. */
bool mpi_progress_start(MPI_Comm communicator);
void mpi_progress_stop(void);
void mpi_progress_post(struct request request);

#endif
