/* What pld_init and pld_init_mpi share. */
#ifndef LIFECYCLE_RUNTIME_H
#define LIFECYCLE_RUNTIME_H

#include <pleiad/runtime.h>

/* pld_init; or with a pointer to an MPI_Comm, pld_init_mpi. */
pld_status runtime_start(const pld_config *config, const void *communicator);

#endif
