/* The start and the end of MPI, for a program that has left them to Pleiad. */
#ifndef NET_MPI_LIFETIME_H
#define NET_MPI_LIFETIME_H

#include <stdbool.h>

/* It is ended when the process exits. */
void mpi_lifetime_start(void);

/* Tells that this rank has joined others, or has left them, which may be in a late exit handler. */
void mpi_lifetime_set_joined(bool joined);

#endif
