/* Starting Pleiad on the application's own communicator. Only a build with MPI has this. */
#ifndef PLEIAD_MPI_H
#define PLEIAD_MPI_H

#include <mpi.h>
#include <pleiad.h>

#ifdef __cplusplus
extern "C" {
#endif

/* pld_init, spanning the communicator's ranks, all of which call it. MPI must have been started
 * with MPI_THREAD_MULTIPLE, and must outlast pld_shutdown. Pleiad's messages travel on a duplicate,
 * so they never meet the application's. */
pld_status pld_init_mpi(const pld_config *config, MPI_Comm communicator);

#ifdef __cplusplus
}
#endif

#endif
