#include "tests/support/ranks.h"

#include "base/launcher.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <string.h>

#ifdef HAVE_MPI
#include <mpi.h>
#endif

int launched_rank(void) { return (int)launched_tasks().own; }

bool is_last_rank(void) { return pld_rank() == pld_rank_count() - 1; }

int64_t sum_over_ranks(int64_t value) {
#ifdef HAVE_MPI
    if (runs_on_ranks())
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
#endif
    return value;
}

int64_t most_over_ranks(int64_t value) {
#ifdef HAVE_MPI
    if (runs_on_ranks())
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
#endif
    return value;
}

bool same_on_all_ranks(const char *text) {
    char first[1024];
    snprintf(first, sizeof first, "%s", text);
#ifdef HAVE_MPI
    if (runs_on_ranks()) MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
#endif
    return sum_over_ranks(strncmp(first, text, sizeof first - 1) != 0) == 0;
}
