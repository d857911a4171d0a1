/* A message is a header, which holds a failure or a small parcel, and then a large parcel in
 * chunks. The receiver allocates when the header has told it the size. Messages between two ranks
 * are numbered in the order submitted, and their tags come from that number. */
#include "task/message.h"

#include "base/activity.h"
#include "device/counters.h"
#include "device/pages.h"
#include "future/throttle.h"
#include "net/cluster.h"
#include "task/hold.h"
#include "task/submit.h"
#include "task/window.h"
#include "trace/record/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum { CHUNK_BYTES = 256 << 20, TAGS_PER_MESSAGE = 1 << 16 };

/* MPI takes a small message off the sender's hands, and it then waits at the receiver. So that they
 * do not pile up there, one that is so many ahead of the last known to be received awaits that. */
enum { SMALL_BYTES = 4096, MOST_UNRECEIVED = 1024 };

struct header {
    uint64_t hash; /* of the sender's calls so far */
    int64_t status, bytes;
    uint64_t identity; /* of a failure; see cause.h */
    char payload[ERROR_BYTES];
};

struct message {
    struct operation *operation; /* NULL, like the tile, if it only stands in for one */
    struct tile *tile;
    struct tile_hold hold;
    int peer;
    int64_t number, tag;
    uint64_t hash;
    atomic_int pending; /* steps before it is over */
    bool is_receive, is_started, has_values, is_throttled, awaits_receive, is_arriving;
    LIST_ENTRY(message) link; /* among the sends not yet started */
    struct trace_message traced;
    struct header header;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, message) unstarted;
static struct traffic {
    int64_t sent, received;
} * traffic, *all_traffic; /* by peer; and room for every rank's */
static char *sink;         /* takes chunks that have nowhere to go; untouched until then */
static _Atomic int64_t *last_received; /* by peer: a message's number, as far as the sender knows */
static bool is_wired;

bool messages_start(void) {
    const size_t ranks = (size_t)ranks_count();
    if (!in_cluster()) return true;
    is_wired = wire_start();
    traffic = calloc(ranks + ranks * ranks, sizeof *traffic);
    all_traffic = traffic ? traffic + ranks : NULL;
    last_received = calloc(ranks, sizeof *last_received);
    sink = pages_allocate(CHUNK_BYTES);
    return is_wired && traffic && last_received && sink;
}

void messages_stop(void) {
    if (is_wired) wire_stop();
    if (sink) pages_free(sink, CHUNK_BYTES);
    free(traffic);
    free(last_received);
    traffic = NULL;
    last_received = NULL;
    sink = NULL;
    is_wired = false;
}

/* If this little memory is lacking, the other rank can only find that the two have differed. */
static struct message *new_message(struct operation *operation, struct tile *tile, int peer,
                                   bool is_receive) {
    struct message *message = calloc(1, sizeof *message);
    if (operation) operation_needs(operation, message);
    if (!message) return NULL;
    message->operation = operation;
    message->tile = tile;
    message->peer = peer;
    /* StarPU-MPI confuses a send and a receive that have the same peer and tag. */
    const int64_t number = is_receive ? traffic[peer].received++ : traffic[peer].sent++;
    message->tag = TAGS_PER_MESSAGE * (2 * number + ((peer > ranks_own()) == is_receive));
    message->number = number;
    message->hash = cluster_hash();
    message->pending = 1;
    message->is_receive = is_receive;
    if (!operation) return message;
    operation_hold(operation);
    message->is_throttled = !operation->holdup.slots;
    if (message->is_throttled) throttle_add(THROTTLE_TASKS, 1);
    window_hurry(false); /* a trace lists the tasks before it first */
    message->traced = trace_message(operation->call, &tile->traced, peer, message->tag, is_receive);
    return message;
}

static void step_done(void *argument) {
    struct message *message = argument;
    if (--message->pending) return;
    const bool has_bytes = message->tile && !message->tile->is_token;
    if (has_bytes) trace_message_end(&message->traced, message->header.bytes);
    if (message->has_values) tile_commit(message->tile, device_main_host());
    if (message->is_receive && has_bytes && !message->has_values)
        marks_add(&message->tile->marks, message->tile->area, message->operation);
    if (message->awaits_receive) last_received[message->peer] = message->number;
    if (message->tile) tile_let_go(message->hold);
    if (message->is_arriving) activity_end(ACTIVITY_WORK);
    if (message->is_throttled) throttle_add(THROTTLE_TASKS, -1);
    if (message->operation) operation_release(message->operation);
    free(message);
}

/* With `data` NULL, what is received is thrown away. */
static void move_chunks(struct message *message, char *data) {
    const int64_t bytes = message->header.bytes;
    for (int64_t at = 0, tag = message->tag + 1; at < bytes; at += CHUNK_BYTES, tag++) {
        const int size = (int)least_of(CHUNK_BYTES, bytes - at);
        message->pending++;
        wire_post((struct request){!message->is_receive, data ? data + at : sink, size,
                                   message->peer, tag, step_done, message, size > SMALL_BYTES});
    }
}

static bool is_in_header(const struct header *header) {
    return header->bytes <= (int64_t)sizeof header->payload;
}

static void send_header(struct message *message, const struct cause *failure) {
    struct header *header = &message->header;
    header->hash = message->hash;
    header->status = failure ? failure->status : PLD_OK;
    header->identity = failure ? failure->identity : 0;
    if (failure) snprintf(header->payload, sizeof header->payload, "%s", failure->message);
    message->pending++;
    message->awaits_receive = message->number - last_received[message->peer] > MOST_UNRECEIVED;
    wire_post((struct request){true, header, sizeof *header, message->peer, message->tag, step_done,
                               message, message->awaits_receive});
}

/* Inside the lock. Returns whether the message was still to be started. */
static bool claim(struct message *message) {
    if (message->is_started) return false;
    message->is_started = true;
    LIST_REMOVE(message, link);
    return true;
}

static void parcel_is_ready(void *argument) {
    struct message *message = argument;
    struct tile *tile = message->tile;
    pthread_mutex_lock(&lock);
    const bool is_ours = claim(message);
    pthread_mutex_unlock(&lock);

    /* The task that brings the tile only reads it too, and may not have run yet. */
    struct operation *operation = message->operation;
    const struct operation *failed = marks_latest(&tile->marks);
    if (failed) operation_inherit(operation, failed->cause);
    const bool opens = is_ours && !failed && !tile->is_token;
    char *data = opens ? tile_open(tile, device_main_host(), true, NULL, operation) : NULL;
    if (data) {
        trace_message_begin(&message->traced);
        message->header.bytes = tile->bytes;
        if (is_in_header(&message->header))
            memcpy(message->header.payload, data, (size_t)tile->bytes);
        else
            move_chunks(message, data);
        counters_add(COUNT_BYTES_SENT_TO_RANKS, tile->bytes);
    }
    if (is_ours) send_header(message, data ? NULL : operation->cause);
    step_done(message);
}

void message_send(struct operation *operation, struct tile *tile, int to) {
    if (operation->refused) return;
    if (!tile->is_token) task_bring(operation, tile, device_main_host(), PLD_READ);
    struct message *message = operation->refused ? NULL : new_message(operation, tile, to, false);
    if (!message) return;
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&unstarted, message, link);
    pthread_mutex_unlock(&lock);
    /* A token is never written, and StarPU aborts on reading such a tile. */
    message->hold = (struct tile_hold){tile, tile->is_token ? NULL : device_main_host()};
    tile_hold(message->hold, tile->is_token ? PLD_WRITE : PLD_READ, parcel_is_ready, message);
}

static void header_has_come(void *argument) {
    struct message *message = argument;
    const struct header *header = &message->header;
    struct operation *operation = message->operation;
    char *data = NULL;
    message->is_arriving = true;
    activity_begin(ACTIVITY_WORK);
    if (operation && header->status) {
        operation_fail_as(operation, (pld_status)header->status, header->payload, header->identity);
    } else if (operation && header->hash != message->hash) {
        operation_fail(operation, PLD_E_ARGUMENT, "rank %d has made different calls",
                       message->peer);
    } else if (operation && !message->tile->is_token) {
        tile_resize(message->tile, header->bytes);
        data = tile_open(message->tile, device_main_host(), false, NULL, operation);
    }
    message->has_values = data != NULL;
    if (!is_in_header(header))
        move_chunks(message, data);
    else if (data)
        memcpy(data, header->payload, (size_t)header->bytes);
    step_done(message);
}

static void await_header(void *argument) {
    struct message *message = argument;
    trace_message_begin(&message->traced);
    wire_post((struct request){false, &message->header, sizeof message->header, message->peer,
                               message->tag, header_has_come, message, false});
}

void message_receive(struct operation *operation, struct tile *tile, int from) {
    struct message *message = operation->refused ? NULL : new_message(operation, tile, from, true);
    if (!message) return;
    message->hold = (struct tile_hold){tile, NULL};
    tile_hold(message->hold, PLD_WRITE, await_header, message);
    /* This shows StarPU where it is. */
    if (!tile->is_token) task_bring(operation, tile, device_main_host(), PLD_READ);
}

void messages_abandon(struct cause *cause) {
    if (!traffic) return;
    /* These may wait for receives that wait for them. */
    for (struct message *message;;) {
        pthread_mutex_lock(&lock);
        message = LIST_FIRST(&unstarted);
        if (message && claim(message)) message->pending++;
        pthread_mutex_unlock(&lock);
        if (!message) break;
        send_header(message, cause);
        step_done(message);
    }

    const int ranks = ranks_count();
    ranks_gather(all_traffic, traffic, (size_t)ranks * sizeof *traffic);
    for (int peer = 0; peer < ranks; peer++) {
        const struct traffic theirs = all_traffic[(ptrdiff_t)peer * ranks + ranks_own()];
        struct message *message;
        while (traffic[peer].sent < theirs.received &&
               (message = new_message(NULL, NULL, peer, false))) {
            send_header(message, cause);
            step_done(message);
        }
        while (traffic[peer].received < theirs.sent &&
               (message = new_message(NULL, NULL, peer, true)))
            await_header(message);
    }
}
