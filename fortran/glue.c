/* What Fortran cannot reach by itself: C's constants, a variadic call, and C's communicators. */
#include <pleiad.h>

#ifdef HAVE_MPI
#include <pleiad/mpi.h>
#endif

#define GETTER(NAME)                             \
    const pld_reducer *pld_fortran_##NAME(void); \
    const pld_reducer *pld_fortran_##NAME(void) { return NAME; }

GETTER(PLD_SUM)
GETTER(PLD_PRODUCT)
GETTER(PLD_MIN)
GETTER(PLD_MAX)

pld_status pld_fortran_fail(pld_status status, const char *message);
pld_status pld_fortran_fail(pld_status status, const char *message) {
    return pld_fail(status, "%s", message);
}

#ifdef HAVE_MPI
pld_status pld_fortran_init_mpi(const pld_config *config, int communicator);
pld_status pld_fortran_init_mpi(const pld_config *config, int communicator) {
    /* A handle means nothing while MPI is not running, which the call then reports. */
    int started, finalised;
    MPI_Initialized(&started);
    MPI_Finalized(&finalised);
    return pld_init_mpi(config, started && !finalised ? MPI_Comm_f2c(communicator) : MPI_COMM_NULL);
}
#endif
