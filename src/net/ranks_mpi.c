#include "net/ranks.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/launcher.h"
#include "net/mpi_lifetime.h"
#include "net/ranks_mpi.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

enum { MOST_AT_ONCE = 1 << 30 };
#define LONGEST_SLEEP_SECONDS 2e-3

static MPI_Comm collectives, nearby, parcels;
static int own, count = 1;
static struct { _Atomic int64_t messages, bytes; } traffic[2]; /* received, and sent */

/* Rounds in which the ranks that are stuck add up their progress. A round ends when all have joined
 * it, so no rank is more than one round ahead. */
static struct rounds {
    MPI_Comm communicator;
    MPI_Request open;
    int64_t joined, sum, last_sum;
} rounds;
static pthread_mutex_t rounds_lock = PTHREAD_MUTEX_INITIALIZER;

int ranks_own(void) { return own; }
int ranks_count(void) { return count; }
MPI_Comm ranks_wire_communicator(void) { return parcels; }

void ranks_count_message(bool is_sent, int64_t bytes) {
    traffic[is_sent].messages++;
    traffic[is_sent].bytes += bytes;
}

struct traffic ranks_traffic(bool is_sent) {
    return (struct traffic){traffic[is_sent].messages, traffic[is_sent].bytes};
}

bool ranks_are_world(void) {
    int size = 1;
    if (count > 1) MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size == count;
}

/* Open MPI and MPICH both have the query. Before version 5, Open MPI's tells only how it was built,
 * and a variable whether that is turned on. */
bool ranks_take_gpu_memory(void) {
    int (*query)(void);
    const void *address = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    const bool *is_on = dlsym(RTLD_DEFAULT, "opal_cuda_support");
    memcpy(&query, &address, sizeof query);
    return count > 1 && query && query() && (!is_on || *is_on);
}

static bool (*_Atomic enter_context)(void);
static void (*_Atomic leave_context)(bool entered);

void ranks_use_gpu_context(bool (*enter)(void), void (*leave)(bool entered)) {
    if (leave) leave_context = leave;
    enter_context = enter;
}

bool ranks_enter_context(void) {
    bool (*enter)(void) = enter_context;
    return enter && enter();
}

void ranks_leave_context(const bool *entered) {
    if (*entered) leave_context(true);
}

pld_status ranks_join(const void *communicator) {
    int started, finalised, level, is_inter, size;
    MPI_Initialized(&started);
    MPI_Finalized(&finalised);
    if (finalised) return error_set(PLD_E_CONFIG, "pld_init: MPI has been finalised");
    if (!started && communicator)
        return error_set(PLD_E_CONFIG, "pld_init_mpi: MPI has not been started");
    if (!started) mpi_lifetime_start();

    MPI_Comm given = communicator ? *(const MPI_Comm *)communicator : MPI_COMM_WORLD;
    if (given == MPI_COMM_NULL || (MPI_Comm_test_inter(given, &is_inter), is_inter))
        return error_set(PLD_E_ARGUMENT,
                         "pld_init_mpi: the communicator is null, or joins two groups");
    MPI_Comm_size(given, &size);
    const long launched = launched_tasks().count;
    if (!communicator && size < launched)
        return error_set(PLD_E_CONFIG,
                         "pld_init: %ld tasks were started, but MPI finds %d; use this MPI's own "
                         "mpirun or srun --mpi=pmix, or set PLEIAD_CLUSTER=0 to run each by itself",
                         launched, size);
    if (size == 1) return PLD_OK;
    MPI_Query_thread(&level);
    if (level < MPI_THREAD_MULTIPLE)
        return error_set(PLD_E_CONFIG, "pld_init: MPI was started without MPI_THREAD_MULTIPLE; ask "
                                       "MPI_Init_thread for it");
    MPI_Comm_dup(given, &collectives);
    MPI_Comm_set_errhandler(collectives, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_dup(collectives, &parcels);
    rounds = (struct rounds){.open = MPI_REQUEST_NULL, .last_sum = -1};
    MPI_Comm_dup(collectives, &rounds.communicator);
    MPI_Comm_split_type(collectives, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &nearby);
    MPI_Comm_rank(given, &own);
    count = size;
    mpi_lifetime_set_joined(true);
    for (int i = 0; i < 2; i++) traffic[i].messages = traffic[i].bytes = 0;
    return PLD_OK;
}

/* MPI_Wait would spin for as long as the slowest rank computes. */
static void finish_while(MPI_Request *request, void (*meanwhile)(void *), void *argument) {
    double start = 0;
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;) {
        const double now = clock_now();
        if (!start) start = now;
        if (now - start < SPIN_SECONDS) continue;
        if (now - start < 4 * POLL_SECONDS) {
            sched_yield();
            continue;
        }
        const struct timespec nap = clock_moment(fmin((now - start) / 16, LONGEST_SLEEP_SECONDS));
        nanosleep(&nap, NULL);
        if (meanwhile) meanwhile(argument);
    }
}

static void finish(MPI_Request *request) { finish_while(request, NULL, NULL); }

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Test
static void gather_on(MPI_Comm communicator, void *all, const void *data, size_t bytes) {
    CALLS_MPI;
    if (count == 1) {
        memcpy(all, data, bytes);
        return;
    }
    MPI_Request request;
    MPI_Iallgather(data, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, communicator, &request);
    finish(&request);
}

/* Each round doubles the ranks that a rank has heard of. MPI_Iallreduce takes longer to set up than
 * all this takes, and MPI_Allreduce would spin. */
void ranks_find_greatest(uint64_t words[RANKS_WORDS], void (*meanwhile)(void *), void *argument) {
    CALLS_MPI;
    for (int reach = 1; reach < count; reach *= 2) {
        uint64_t theirs[RANKS_WORDS];
        MPI_Request send, receive;
        MPI_Isend(words, RANKS_WORDS, MPI_UINT64_T, (own + reach) % count, 0, collectives, &send);
        MPI_Irecv(theirs, RANKS_WORDS, MPI_UINT64_T, (own + count - reach) % count, 0, collectives,
                  &receive);
        finish_while(&receive, meanwhile, argument);
        finish(&send);
        for (int is_sent = 0; is_sent < 2; is_sent++) ranks_count_message(is_sent, sizeof theirs);
        for (int i = 0; i < RANKS_WORDS; i++)
            if (theirs[i] > words[i]) words[i] = theirs[i];
    }
}

void ranks_send_to_all(void *data, size_t bytes, int from) {
    CALLS_MPI;
    for (size_t at = 0; count > 1 && at < bytes; at += MOST_AT_ONCE) {
        MPI_Request request;
        MPI_Ibcast((char *)data + at, bytes - at < MOST_AT_ONCE ? (int)(bytes - at) : MOST_AT_ONCE,
                   MPI_BYTE, from, collectives, &request);
        finish(&request);
    }
}

static int next_part(int64_t at, int64_t end) {
    return at >= end ? 0 : end - at < MOST_AT_ONCE ? (int)(end - at) : MOST_AT_ONCE;
}

void ranks_exchange(void *in, const int64_t *in_starts, const void *out,
                    const int64_t *out_starts) {
    CALLS_MPI;
    enum { EXCHANGE_TAG = 1 };
    for (int step = 0; step < count; step++) {
        const int to = (own + step) % count, from = (own + count - step) % count;
        int64_t sent = out_starts[to], received = in_starts[from];
        while (sent < out_starts[to + 1] || received < in_starts[from + 1]) {
            const int sends = next_part(sent, out_starts[to + 1]);
            const int receives = next_part(received, in_starts[from + 1]);
            MPI_Request send, receive;
            MPI_Isend((const char *)out + sent, sends, MPI_BYTE, sends ? to : MPI_PROC_NULL,
                      EXCHANGE_TAG, collectives, &send);
            MPI_Irecv((char *)in + received, receives, MPI_BYTE, receives ? from : MPI_PROC_NULL,
                      EXCHANGE_TAG, collectives, &receive);
            finish(&receive);
            finish(&send);
            sent += sends, received += receives;
        }
    }
}

bool ranks_all(bool condition) {
    CALLS_MPI;
    int all = condition;
    if (count == 1) return condition;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, collectives, &request);
    finish(&request);
    return all;
}

static void join_round(int64_t progress) {
    rounds.sum = progress;
    rounds.joined++;
    MPI_Iallreduce(MPI_IN_PLACE, &rounds.sum, 1, MPI_INT64_T, MPI_SUM, rounds.communicator,
                   &rounds.open);
}

bool ranks_all_stand_still(int64_t progress) {
    CALLS_MPI;
    if (count == 1) return true;
    int has_ended;
    pthread_mutex_lock(&rounds_lock);
    if (rounds.open == MPI_REQUEST_NULL) join_round(progress);
    MPI_Test(&rounds.open, &has_ended, MPI_STATUS_IGNORE);
    const bool stand_still = has_ended && rounds.sum == rounds.last_sum;
    if (has_ended) rounds.last_sum = rounds.sum;
    pthread_mutex_unlock(&rounds_lock);
    return stand_still;
}

static void end_rounds(void) {
    int64_t most = rounds.joined;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &most, 1, MPI_INT64_T, MPI_MAX, collectives, &request);
    finish(&request);
    finish(&rounds.open);
    if (rounds.joined < most) join_round(0);
    finish(&rounds.open);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

void ranks_leave(void) {
    if (count == 1) return;
    end_rounds();
    MPI_Comm_free(&rounds.communicator);
    MPI_Comm_free(&nearby);
    MPI_Comm_free(&parcels);
    MPI_Comm_free(&collectives);
    ranks_abandon();
    mpi_lifetime_set_joined(false);
}

void ranks_abandon(void) {
    own = 0;
    count = 1;
}

void ranks_gather(void *all, const void *data, size_t bytes) {
    gather_on(collectives, all, data, bytes);
}

int ranks_gather_nearby(void *all, const void *data, size_t bytes, int *index) {
    int size = 1;
    *index = 0;
    if (count > 1) MPI_Comm_size(nearby, &size);
    if (count > 1) MPI_Comm_rank(nearby, index);
    gather_on(nearby, all, data, bytes);
    return size;
}
