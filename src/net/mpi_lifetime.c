#include "net/mpi_lifetime.h"

#include "base/clock.h"
#include "base/environment.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static pid_t starter; /* as opposed to a child that it has forked */
static bool is_joined;
static bool is_exiting_mid_run; /* so far: an older exit handler may still shut down */

static bool is_running(void) {
    int finalised;
    MPI_Finalized(&finalised);
    return !finalised && getpid() == starter;
}

/* A rank that exits in mid-run must not wait for the others. Its launcher then ends them. */
static void finalise(void) {
    if (!is_running()) return;
    is_exiting_mid_run = is_joined;
    if (!is_exiting_mid_run) MPI_Finalize();
}

void mpi_lifetime_start(void) {
    /* Open MPI's own: no signal handlers, and no spinning on cores that workers could use. */
    struct environment_changes changes = {0};
    environment_suggest(&changes, "OMPI_MCA_opal_signal", "");
    environment_suggest(&changes, "OMPI_MCA_mpi_yield_when_idle", "1");
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    environment_restore(&changes);
    starter = getpid();
    atexit(finalise);
}

void mpi_lifetime_set_joined(bool joined) {
    is_joined = joined;
    if (is_exiting_mid_run) atexit(finalise);
}

/* MPICH's launcher often reports success for a job that it has cut short because a rank exited. It
 * does pass on the status of an abort. */
#ifdef MPICH_VERSION
#define LAUNCHER_READS_SECONDS 2.0

static bool has_unread_bytes(int stream) {
    int bytes;
    return !ioctl(stream, FIONREAD, &bytes) && bytes > 0;
}

static void abort_job(int status, void *unused) {
    (void)unused;
    fflush(NULL);
    /* The launcher drops the output that it has not read by then. */
    const double limit = clock_now() + LAUNCHER_READS_SECONDS;
    while ((has_unread_bytes(STDOUT_FILENO) || has_unread_bytes(STDERR_FILENO)) &&
           clock_now() < limit)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    MPI_Abort(MPI_COMM_WORLD, status & 0xff ? status : EXIT_FAILURE);
}

/* A handler that a destructor adds runs last, when other libraries too have closed their files. */
__attribute__((destructor)) static void abort_job_last(void) {
    if (is_exiting_mid_run && is_running()) on_exit(abort_job, NULL);
}
#endif
