/* The start and the end of MPI, for a program that has left them to Pleiad. */
#ifndef NET_MPI_LIFETIME_H
#define NET_MPI_LIFETIME_H

/* It is ended when the process exits. */
void mpi_lifetime_start(void);

/* To be called when the ranks have parted, which may be in a late exit handler. */
void mpi_lifetime_may_end(void);

#endif
