/* A message is a letter (net/wire.h) that holds a parcel or a failure. The receiver allocates when
 * the head has told it the size. Messages between two ranks are numbered in the order submitted. */
#include "task/message.h"

#include "base/activity.h"
#include "device/counters.h"
#include "device/gpu.h"
#include "device/transfer.h"
#include "future/throttle.h"
#include "net/cluster.h"
#include "net/wire.h"
#include "task/cells.h"
#include "task/hold.h"
#include "task/replay/batch.h"
#include "task/window/window.h"
#include "trace/record/trace.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

/* MPI takes a small message off the sender's hands, and it then waits at the receiver. So that they
 * do not pile up there, one that is so many ahead of the last known to be received awaits that. */
enum { MOST_UNRECEIVED = 1024 };

struct message {
    struct errand errand; /* first, so that it leads to its message */
    struct letter letter;
    struct operation *operation;          /* NULL if it only stands in for one */
    struct task_operand parcel;           /* of no tile, unless it has an errand */
    void *to, (*then)(void *), *argument; /* of a script's receive */
    const struct device *device;          /* whose memory the wire is given */
    struct tile_hold hold;                /* of no tile, unless it was handed over */
    uint64_t hash;
    atomic_int pending; /* steps before it is over */
    bool is_listed, is_started, has_values, is_throttled, is_arriving;
    LIST_ENTRY(message) link; /* among the sends that are handed over, and not yet started */
    struct trace_message traced;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, message) unstarted;
static struct numbers { int64_t sent, received; } * tallies; /* by peer */
static _Atomic int64_t *last_received; /* by peer: a message's number, as far as the sender knows */

static const struct device *direct_gpu;

static bool enter_direct_gpu(void) { return gpu_enter(local_device(0)->info.cuda_ordinal); }

/* MPI libraries serve one GPU for each process. Their word is not enough: Open MPI says that it
 * takes GPU memory, and then crashes in a transport that does not. So the user must ask. */
static void choose_direct_gpu(bool by_starpu, int64_t wish) {
    if (wish != 1 || by_starpu || local_gpu_count() != 1 || !ranks_take_gpu_memory()) return;
    direct_gpu = local_device(0);
    ranks_use_gpu_context(enter_direct_gpu, gpu_leave);
}

bool messages_reach(const struct device *device) { return device && device == direct_gpu; }

bool messages_start(bool by_starpu, int64_t gpu_messages) {
    const size_t ranks = (size_t)ranks_count();
    if (!in_cluster()) return true;
    choose_direct_gpu(by_starpu, gpu_messages);
    tallies = calloc(ranks + ranks * ranks, sizeof *tallies); /* and room for every rank's */
    last_received = calloc(ranks, sizeof *last_received);
    return wire_start(by_starpu) && tallies && last_received;
}

void messages_stop(void) {
    wire_stop();
    ranks_use_gpu_context(NULL, NULL);
    direct_gpu = NULL;
    free(tallies);
    free(last_received);
    tallies = NULL;
    last_received = NULL;
}

static struct message *message_of(struct letter *letter) {
    return (struct message *)((char *)letter - offsetof(struct message, letter));
}

static void step_done(struct message *message) {
    if (--message->pending) return;
    struct tile *tile = message->parcel.tile;
    if (message->has_values) tile_commit(tile, message->device);
    if (tile && message->errand.comes_first && !tile->is_token && !message->has_values)
        marks_add(&tile->marks, tile->area, message->operation);
    if (message->hold.tile) tile_let_go(message->hold);
    if (message->is_arriving) activity_end(ACTIVITY_WORK);
    if (message->is_throttled) throttle_add(THROTTLE_TASKS, -1);
    if (message->operation) operation_release(message->operation);
    free(message);
}

static void letter_is_done(struct letter *letter) {
    struct message *message = message_of(letter);
    trace_message_end(&message->traced, letter->head.status ? 0 : letter->head.bytes);
    if (letter->awaits_receive) last_received[letter->peer] = letter->number;
    void (*then)(void *) = message->then, *argument = message->argument;
    step_done(message);
    if (then) then(argument);
}

/* ---- Sending */

static void send_bytes(struct message *message, const char *bytes, int64_t count,
                       const struct cause *failure) {
    struct letter *letter = &message->letter;
    letter->head = (struct letter_head){message->hash, PLD_OK, count, 0};
    if (failure) {
        bytes = failure->message;
        letter->head.status = failure->status, letter->head.identity = failure->identity;
        letter->head.bytes = (int64_t)strnlen(bytes, ERROR_BYTES);
    }
    letter->awaits_receive = letter->number - last_received[letter->peer] > MOST_UNRECEIVED;
    message->pending++;
    wire_send(letter, bytes);
}

/* A tile whose size was not known may turn out so small that the wire copies it into its head. */
static const char *bring_enclosed(char *to, const char *from, const struct message *message,
                                  int64_t bytes) {
    const char *why = transfer_run(
        (struct transfer){to, from, device_main_host(), message->device, bytes, 1, bytes, bytes},
        NULL);
    if (!why) why = gpu_finish(NULL);
    if (why)
        operation_fail(message->operation, PLD_E_TRANSFER,
                       "copying a message from the GPU failed: %s", why);
    return why ? NULL : to;
}

/* The task that brings the tile only reads it too, and may not have run. */
static void send_tile(struct message *message, struct tile *tile) {
    struct operation *operation = message->operation;
    char enclosed[WIRE_ENCLOSED_BYTES];
    const bool opens = !marks_latest(&tile->marks) && !tile->is_token;
    const bool is_direct = messages_reach(message->device),
               entered = is_direct && enter_direct_gpu();
    const char *data = opens ? tile_open(tile, message->device, true, NULL, operation) : NULL;
    if (data && is_direct && wire_encloses(tile->bytes))
        data = bring_enclosed(enclosed, data, message, tile->bytes);
    gpu_leave(entered);
    if (data) trace_message_begin(&message->traced);
    if (data) counters_add(COUNT_BYTES_SENT_TO_RANKS, tile->bytes);
    send_bytes(message, data, data ? tile->bytes : 0, data ? NULL : operation->cause);
}

static void inherit_marks(struct message *message, const struct tile *tile) {
    const struct operation *failed = marks_latest(&tile->marks);
    if (failed) operation_inherit(message->operation, failed->cause);
}

static bool send_now(struct errand *errand, double seconds) {
    struct message *message = (struct message *)errand;
    struct tile *tile = message->parcel.tile;
    (void)seconds;
    message->parcel.tile = NULL; /* it may be gone before the letter is done */
    inherit_marks(message, tile);
    send_tile(message, tile);
    step_done(message);
    return true;
}

/* Inside the lock. Returns whether the message was still to be started. */
static bool claim(struct message *message) {
    if (message->is_started) return false;
    message->is_started = true;
    LIST_REMOVE(message, link);
    return true;
}

void message_enlist(struct message *message) {
    if (message->errand.comes_first) return;
    message->is_listed = true;
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&unstarted, message, link);
    pthread_mutex_unlock(&lock);
}

static bool is_still_to_start(struct message *message) {
    if (!message->is_listed) return true;
    pthread_mutex_lock(&lock);
    const bool is_ours = claim(message);
    pthread_mutex_unlock(&lock);
    return is_ours;
}

/* Bytes that the wire has enclosed need no hold, which would keep later receives from being posted.
 */
static void parcel_is_ready(void *argument) {
    struct message *message = argument;
    const struct tile_hold hold = message->hold;
    inherit_marks(message, hold.tile);
    const bool is_ours = is_still_to_start(message);
    if (is_ours) send_tile(message, hold.tile);
    if (is_ours && wire_encloses(message->letter.head.bytes)) {
        message->hold.tile = message->parcel.tile = NULL;
        tile_let_go(hold);
    }
    step_done(message);
}

void message_send_bytes(struct message *message, const void *bytes, int64_t count) {
    const struct cause *failure = message->operation->cause;
    if (is_still_to_start(message)) send_bytes(message, bytes, count, failure);
    if (!failure) counters_add(COUNT_BYTES_SENT_TO_RANKS, count);
    step_done(message);
}

/* ---- Receiving */

static char *open_letter(struct letter *letter, const char *enclosed) {
    struct message *message = message_of(letter);
    const struct letter_head *head = &letter->head;
    struct operation *operation = message->operation;
    struct tile *tile = message->parcel.tile;
    char *data = NULL;
    message->is_arriving = true;
    activity_begin(ACTIVITY_WORK);
    if (operation && head->status) {
        char text[ERROR_BYTES];
        snprintf(text, sizeof text, "%.*s", (int)head->bytes, enclosed);
        operation_fail_as(operation, (pld_status)head->status, text, head->identity);
    } else if (operation && head->hash != message->hash) {
        operation_fail(operation, PLD_E_ARGUMENT, "rank %d has made different calls", letter->peer);
    } else if (message->to) {
        memcpy(message->to, enclosed, (size_t)head->bytes);
    } else if (tile && !tile->is_token) {
        tile_resize(tile, head->bytes);
        if (messages_reach(message->device) && !enclosed)
            data = tile_open(tile, message->device, false, NULL, NULL);
        if (!data) message->device = device_main_host();
        if (!data) data = tile_open(tile, message->device, false, NULL, operation);
    }
    message->has_values = data != NULL;
    if (data && enclosed) memcpy(data, enclosed, (size_t)head->bytes);
    return data;
}

static bool receive_now(struct errand *errand, double seconds) {
    return wire_receive_within(&((struct message *)errand)->letter, seconds);
}

bool message_receive_within(struct message *message, void *to, double seconds) {
    message->to = to;
    return wire_receive_within(&message->letter, seconds);
}

void message_receive_then(struct message *message, void *to, void (*then)(void *), void *argument) {
    message->to = to, message->then = then, message->argument = argument;
    wire_receive(&message->letter);
}

static void await_letter(void *argument) {
    struct message *message = argument;
    if (!message->parcel.tile->is_token) trace_message_begin(&message->traced);
    wire_receive(&message->letter);
}

/* ---- Both */

static void hand_over(struct errand *errand) {
    struct message *message = (struct message *)errand;
    struct tile *tile = message->parcel.tile;
    const bool is_receive = errand->comes_first, reads = message->parcel.access == PLD_READ;
    const int own = ranks_own(), peer = message->letter.peer;
    const int64_t tag =
        wire_tag(is_receive ? peer : own, is_receive ? own : peer, message->letter.number);
    message->traced = trace_message(message->operation->call, &tile->traced, peer, tag, is_receive);
    message->hold = (struct tile_hold){tile, reads ? message->device : NULL};
    message_enlist(message);
    tile_hold_in_window(message->hold, message->parcel.access,
                        is_receive ? await_letter : parcel_is_ready, message);
}

static int64_t *tally_of(int peer, bool is_receive) {
    return is_receive ? &tallies[peer].received : &tallies[peer].sent;
}

static struct message *new_message(int peer, bool is_receive) {
    struct message *message = malloc(sizeof *message);
    if (message)
        *message = (struct message){{1, &message->parcel, is_receive, .hand_over = hand_over},
                                    {.peer = peer,
                                     .number = (*tally_of(peer, is_receive))++,
                                     .open = open_letter,
                                     .done = letter_is_done},
                                    .hash = cluster_hash(),
                                    .pending = 1};
    return message;
}

/* If this little memory is lacking, the other rank can only find that the two have differed. */
struct message *message_new(struct operation *operation, int peer, bool is_receive) {
    struct message *message = operation_needs(operation, new_message(peer, is_receive));
    if (!message) return NULL;
    message->operation = operation;
    message->is_throttled = !operation->holdup.slots;
    operation_hold(operation);
    if (message->is_throttled) throttle_add(THROTTLE_TASKS, 1);
    return message;
}

void message_cancel(struct message *message) {
    --*tally_of(message->letter.peer, message->errand.comes_first);
    message->parcel.tile = NULL;
    step_done(message);
}

/* The GPU, if the tile is only there, or is new and meant for it. */
static const struct device *device_for(const struct tile *tile, bool is_receive, bool is_small) {
    const bool suits = is_receive
                           ? messages_reach(tile->keeper) && tile->temporary && !tile->is_used
                           : messages_reach(tile->owner) && !tile_is_at(tile, device_main_host()) &&
                                 tile_pitch(tile, tile->owner) == tile->shape.width;
    return suits && !is_small && !tile->is_token ? direct_gpu : device_main_host();
}

/* A token is never written, and StarPU aborts on reading such a tile. */
static void submit(struct operation *operation, struct tile *tile, int peer, bool is_receive) {
    if (operation->refused || !cells_join(operation, tile)) return;
    struct message *message = message_new(operation, peer, is_receive);
    if (!message) return;
    if (!tile->home && tile->keeper->info.is_gpu) tile->wants_pinning = true;
    const bool is_small = !tile->is_sized_later && wire_encloses(tile->planned_bytes);
    message->device = device_for(tile, is_receive, is_small);
    message->parcel =
        (struct task_operand){tile, .access = is_receive || tile->is_token ? PLD_WRITE : PLD_READ};
    if (operation->script)
        batch_note_message(operation->script, is_small ? tile : NULL, peer, is_receive);
    if (is_small && !tile->is_token && !trace_is_on())
        message->errand.try_now = is_receive ? receive_now : send_now;
    const struct task_operand operand = {.tile = tile, .access = PLD_READ};
    task_launch(operation, &(struct task_request){.device = message->device,
                                                  .count = !tile->is_token,
                                                  .operands = &operand,
                                                  .errand = &message->errand});
    if (operation->refused) message_cancel(message);
}

void message_send(struct operation *operation, struct tile *tile, int to) {
    submit(operation, tile, to, false);
}

void message_receive(struct operation *operation, struct tile *tile, int from) {
    submit(operation, tile, from, true);
}

/* Stands in for the messages that the peer has submitted, and this rank has not. */
static void catch_up(int peer, bool is_receive, int64_t theirs, struct cause *cause) {
    struct message *message;
    while (*tally_of(peer, is_receive) < theirs && (message = new_message(peer, is_receive))) {
        if (is_receive) {
            wire_receive(&message->letter);
        } else {
            send_bytes(message, NULL, 0, cause);
            step_done(message);
        }
    }
}

void messages_abandon(struct cause *cause) {
    if (!tallies) return;
    window_hurry(false);
    /* These may wait for receives that wait for them. */
    for (struct message *message;;) {
        pthread_mutex_lock(&lock);
        message = LIST_FIRST(&unstarted);
        if (message && claim(message)) message->pending++;
        pthread_mutex_unlock(&lock);
        if (!message) break;
        send_bytes(message, NULL, 0, cause);
        step_done(message);
    }

    const int ranks = ranks_count();
    struct numbers *all = tallies + ranks;
    ranks_gather(all, tallies, (size_t)ranks * sizeof *tallies);
    for (int peer = 0; peer < ranks; peer++) {
        const struct numbers theirs = all[(ptrdiff_t)peer * ranks + ranks_own()];
        catch_up(peer, false, theirs.received, cause);
        catch_up(peer, true, theirs.sent, cause);
    }
}
