/* Letters by StarPU-MPI: a head of one size, with room for a failure's text, and then chunks. */
#include "base/environment.h"
#include "base/error.h"
#include "net/ranks.h"
#include "net/ranks_mpi.h"

#include <starpu_mpi.h>
#include <string.h>

enum { TAGS_PER_LETTER = 1 << 16 };

struct envelope {
    struct letter *letter;
    struct {
        struct letter_head head;
        char bytes[ERROR_BYTES];
    } sent;
};

static char *sink;

/* StarPU-MPI confuses a send and a receive that have the same peer and tag. */
int64_t wire_tag(int from, int to, int64_t number) {
    return TAGS_PER_LETTER * (2 * number + (from > to));
}

static bool start(char *given_sink) {
    struct environment_changes changes = {0};
    sink = given_sink;
    environment_suggest(&changes, "STARPU_MPI_NOBIND", "1");
    environment_suggest(&changes, "STARPU_MPI_GPUDIRECT", "0");
    starpu_mpi_init_comm(NULL, NULL, 0, ranks_wire_communicator());
    environment_restore(&changes);
    return true;
}

static void stop(void) { starpu_mpi_shutdown_comm(ranks_wire_communicator()); }

typedef __typeof__(starpu_mpi_isend_detached) poster;

/* A handle on the bytes themselves, so that MPI moves them with no copy at either end. */
static void post(poster *how, const struct letter *letter, int index, const void *data,
                 int64_t bytes, void (*done)(void *), void *argument) {
    const bool is_sent = how != starpu_mpi_irecv_detached;
    const int own = ranks_own(), peer = letter->peer;
    const int64_t tag = wire_tag(is_sent ? own : peer, is_sent ? peer : own, letter->number);
    starpu_data_handle_t handle;
    starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)data, (size_t)bytes);
    starpu_data_set_name(handle, "message"); /* pj_dump misreads a trace with an empty name */
    ranks_count_message(is_sent, bytes);
    how(handle, peer, tag + index, ranks_wire_communicator(), done, argument);
    starpu_data_unregister_submit(handle);
}

static void chunk_is_over(void *letter) { letter_end_step(letter); }

static void post_chunks(poster *how, struct letter *letter, const char *data) {
    for (int64_t at = 0, left; (left = letter->head.bytes - at) > 0; at += CHUNK_BYTES) {
        letter->steps++;
        post(how, letter, 1 + (int)(at / CHUNK_BYTES), data ? data + at : sink,
             left < CHUNK_BYTES ? left : CHUNK_BYTES, chunk_is_over, letter);
    }
}

static void head_is_over(void *argument) {
    struct envelope *envelope = argument;
    letter_end_step(envelope->letter);
    free(envelope);
}

static struct envelope *envelope_for(struct letter *letter) {
    struct envelope *envelope = allocate_patiently(sizeof *envelope);
    *envelope = (struct envelope){letter, {letter->head, {0}}};
    letter->steps = 1;
    return envelope;
}

static void send_letter(struct letter *letter, const char *bytes) {
    struct envelope *envelope = envelope_for(letter);
    if (letter->head.bytes > ERROR_BYTES)
        post_chunks(starpu_mpi_issend_detached, letter, bytes);
    else if (letter->head.bytes)
        memcpy(envelope->sent.bytes, bytes, (size_t)letter->head.bytes);
    post(letter->awaits_receive ? starpu_mpi_issend_detached : starpu_mpi_isend_detached, letter, 0,
         &envelope->sent, sizeof envelope->sent, head_is_over, envelope);
}

static void head_has_come(void *argument) {
    struct envelope *envelope = argument;
    struct letter *letter = envelope->letter;
    letter->head = envelope->sent.head;
    if (letter->head.bytes > ERROR_BYTES)
        post_chunks(starpu_mpi_irecv_detached, letter, letter->open(letter, NULL));
    else
        letter->open(letter, envelope->sent.bytes);
    head_is_over(envelope);
}

static void receive_letter(struct letter *letter) {
    struct envelope *envelope = envelope_for(letter);
    post(starpu_mpi_irecv_detached, letter, 0, &envelope->sent, sizeof envelope->sent,
         head_has_come, envelope);
}

const struct carrier starpu_carrier = {ERROR_BYTES, start, stop, send_letter, receive_letter, NULL};
