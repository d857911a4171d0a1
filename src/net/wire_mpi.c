/* Letters by plain MPI. Its tags are too short, so a head carries the letter's number. Bytes that
 * are not enclosed follow their head in MPI's order, and stay with MPI, matched but not taken,
 * until they are asked for. Whoever posts a letter starts it; a thread polls for what is not over
 * then. */
#include "base/clock.h"
#include "net/ranks_mpi.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

enum { HEAD, CHUNK }; /* MPI's tags */
enum { BUCKETS = 4093 };
#define LONGEST_SLEEP_SECONDS 1e-3
#define BUSY_POLL_SECONDS 8e-6 /* a poll that takes longer has copied part of a message */
#define HEADS_SLEEP_SECONDS 0.5e-3

struct packet {
    int64_t number, chunks; /* an empty chunk follows enclosed bytes that await their receive */
    struct letter_head head;
    /* Then come the enclosed bytes. */
};

/* One of MPI's messages that is not over. */
struct move {
    struct move *next;
    MPI_Message matched;
    MPI_Request request;
    struct letter *letter;  /* that ends a step with it, or NULL */
    struct packet packet[]; /* of a head that is being sent */
};

struct arrival {
    struct arrival *next;
    int peer;
    struct letter *letter; /* once it is known */
    struct move *chunks;
    struct packet packet[];
};

static MPI_Comm wire;
static char *sink;
static pthread_t thread;
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static struct move *moving;
static struct arrival *arrivals[BUCKETS]; /* that nobody has asked for */
static struct letter *expected[BUCKETS];
static int64_t expected_count, awaited_count; /* the second, of the moves that have a letter */
static int64_t posted_count, head_count;      /* so far */
static bool is_dormant, stopping;

static size_t bucket_of(int peer, int64_t number) {
    return (uint64_t)(number + 977L * peer) % BUCKETS;
}

static int chunk_bytes(const struct letter_head *head, int64_t index) {
    const int64_t left = head->bytes - index * CHUNK_BYTES;
    return head->bytes <= WIRE_ENCLOSED_BYTES ? 0 : left < CHUNK_BYTES ? (int)left : CHUNK_BYTES;
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Test
static struct move *new_move(struct letter *letter, size_t packet_bytes) {
    struct move *move = allocate_patiently(sizeof *move + packet_bytes);
    *move = (struct move){NULL, MPI_MESSAGE_NULL, MPI_REQUEST_NULL, letter};
    return move;
}

static void call_thread(void) {
    posted_count++;
    pthread_cond_signal(&has_work);
}

static bool is_over(struct move *move) {
    int over;
    MPI_Test(&move->request, &over, MPI_STATUS_IGNORE);
    return over;
}

/* Inside the lock. A head nearly always arrives by itself, so the thread need not hurry for one. */
static void add_move(struct move *move) {
    move->next = moving, moving = move;
    *(move->letter ? &awaited_count : &head_count) += 1;
    if (move->letter) move->letter->steps++;
    if (move->letter) call_thread();
    if (is_dormant) pthread_cond_signal(&has_work);
}

static void follow(struct move *move) {
    if (is_over(move))
        free(move);
    else
        add_move(move);
}

void wire_call(struct letter *letter) {
    struct move *move = new_move(letter, 0);
    letter->steps = 0;
    pthread_mutex_lock(&lock);
    add_move(move);
    pthread_mutex_unlock(&lock);
}

/* ---- Sending */

static void send_letter(struct letter *letter, const char *bytes) {
    CALLS_MPI;
    const int64_t length = letter->head.bytes, enclosed = length > WIRE_ENCLOSED_BYTES ? 0 : length;
    const int64_t chunks =
        enclosed < length ? 1 + (length - 1) / CHUNK_BYTES : letter->awaits_receive;
    const size_t size = sizeof(struct packet) + (size_t)enclosed;
    struct move *head = new_move(NULL, size);
    *head->packet = (struct packet){letter->number, chunks, letter->head};
    if (enclosed) memcpy(head->packet + 1, bytes, (size_t)enclosed);
    letter->steps = 1;

    pthread_mutex_lock(&lock);
    MPI_Isend(head->packet, (int)size, MPI_BYTE, letter->peer, HEAD, wire, &head->request);
    ranks_count_message(true, (int64_t)size);
    for (int64_t i = 0; i < chunks; i++) {
        struct move *chunk = new_move(letter, 0);
        const int part = chunk_bytes(&letter->head, i);
        MPI_Issend(part ? bytes + i * CHUNK_BYTES : NULL, part, MPI_BYTE, letter->peer, CHUNK, wire,
                   &chunk->request);
        ranks_count_message(true, part);
        follow(chunk);
    }
    add_move(head);
    pthread_mutex_unlock(&lock);
    letter_end_step(letter);
}

/* ---- Receiving. The first three run inside the lock. */

static struct arrival *take_from_mpi(void) {
    int found, size;
    MPI_Message head;
    MPI_Status about;
    MPI_Improbe(MPI_ANY_SOURCE, HEAD, wire, &found, &head, &about);
    if (!found) return NULL;
    MPI_Get_count(&about, MPI_BYTE, &size);
    struct arrival *arrival = allocate_patiently(sizeof *arrival + (size_t)size);
    *arrival = (struct arrival){.peer = about.MPI_SOURCE};
    MPI_Mrecv(arrival->packet, size, MPI_BYTE, &head, MPI_STATUS_IGNORE);
    ranks_count_message(false, size);
    struct move **end = &arrival->chunks;
    for (int64_t i = 0; i < arrival->packet->chunks; i++, end = &(*end)->next) {
        *end = new_move(NULL, 0);
        MPI_Mprobe(arrival->peer, CHUNK, wire, &(*end)->matched, MPI_STATUS_IGNORE);
    }
    return arrival;
}

/* Files it if nobody has asked for it. */
static bool meets_its_letter(struct arrival *arrival) {
    const size_t bucket = bucket_of(arrival->peer, arrival->packet->number);
    struct letter **place = &expected[bucket];
    while (*place &&
           ((*place)->peer != arrival->peer || (*place)->number != arrival->packet->number))
        place = &(*place)->next;
    arrival->letter = *place;
    if (arrival->letter)
        *place = arrival->letter->next, expected_count--;
    else
        arrival->next = arrivals[bucket], arrivals[bucket] = arrival;
    return arrival->letter != NULL;
}

static struct arrival *claim_arrival(struct letter *letter, int64_t most_bytes) {
    struct arrival **place = &arrivals[bucket_of(letter->peer, letter->number)];
    while (*place && ((*place)->peer != letter->peer || (*place)->packet->number != letter->number))
        place = &(*place)->next;
    struct arrival *arrival = *place;
    if (!arrival || arrival->packet->head.bytes > most_bytes) return NULL;
    *place = arrival->next;
    arrival->letter = letter;
    return arrival;
}

static void deliver(struct arrival *arrival) {
    struct letter *letter = arrival->letter;
    letter->head = arrival->packet->head;
    letter->steps = 1;
    const bool is_enclosed = letter->head.bytes <= WIRE_ENCLOSED_BYTES;
    char *to = letter->open(letter, is_enclosed ? (char *)(arrival->packet + 1) : NULL);
    int64_t index = 0;
    for (struct move *chunk = arrival->chunks, *next; chunk; chunk = next, index++) {
        const int part = chunk_bytes(&letter->head, index);
        next = chunk->next;
        chunk->letter = part ? letter : NULL;
        pthread_mutex_lock(&lock);
        MPI_Imrecv(to && part ? to + index * CHUNK_BYTES : sink, part, MPI_BYTE, &chunk->matched,
                   &chunk->request);
        ranks_count_message(false, part);
        follow(chunk);
        pthread_mutex_unlock(&lock);
    }
    free(arrival);
    letter_end_step(letter);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

static void receive_letter(struct letter *letter) {
    CALLS_MPI;
    pthread_mutex_lock(&lock);
    struct arrival *arrival = claim_arrival(letter, INT64_MAX);
    if (!arrival) {
        struct letter **bucket = &expected[bucket_of(letter->peer, letter->number)];
        letter->next = *bucket, *bucket = letter;
        expected_count++;
        call_thread();
    }
    pthread_mutex_unlock(&lock);
    if (arrival) deliver(arrival);
}

/* It yields, since the sender may need this very core. */
static bool receive_within(struct letter *letter, double seconds) {
    CALLS_MPI;
    double deadline = 0;
    for (;;) {
        pthread_mutex_lock(&lock);
        struct arrival *wanted = claim_arrival(letter, WIRE_ENCLOSED_BYTES);
        struct arrival *other = wanted ? NULL : take_from_mpi();
        const bool is_expected = other && meets_its_letter(other);
        pthread_mutex_unlock(&lock);
        if (wanted || is_expected) deliver(wanted ? wanted : other);
        if (wanted) return true;
        if (other) continue;
        const double now = clock_now();
        if (!deadline) deadline = now + seconds;
        if (now >= deadline) return false;
        if (now > deadline - seconds + SPIN_SECONDS) sched_yield();
    }
}

/* ---- The thread. It holds the lock but while it calls a letter's functions, or pauses. */

static bool deliver_arrivals(void) {
    bool any = false;
    for (struct arrival *arrival; expected_count && (arrival = take_from_mpi()); any = true) {
        if (!meets_its_letter(arrival)) continue;
        pthread_mutex_unlock(&lock);
        deliver(arrival);
        pthread_mutex_lock(&lock);
    }
    return any;
}

static bool finish_moves(void) {
    struct move *over = NULL;
    for (struct move **place = &moving, *move; (move = *place);)
        if (is_over(move))
            *place = move->next, move->next = over, over = move;
        else
            place = &move->next;
    const int64_t before = awaited_count;
    for (const struct move *move = over; move; move = move->next)
        awaited_count -= move->letter != NULL;
    const bool has_letters = awaited_count < before;
    if (!over) return false;
    pthread_mutex_unlock(&lock);
    for (struct move *next; over; over = next) {
        next = over->next;
        if (over->letter) letter_end_step(over->letter);
        free(over);
    }
    pthread_mutex_lock(&lock);
    return has_letters;
}

/* MPI has to be polled, so with work in hand it sleeps only for a part of the silence so far. */
static void pause_after(double silence, bool heads_go_on) {
    const bool is_awaited = expected_count || awaited_count;
    if (!is_awaited && !moving && !heads_go_on) {
        is_dormant = true;
        if (!stopping) pthread_cond_wait(&has_work, &lock);
        is_dormant = false;
    } else if (!is_awaited || silence > 4 * POLL_SECONDS) {
        const double seconds =
            is_awaited ? fmin(silence / 16, LONGEST_SLEEP_SECONDS) : HEADS_SLEEP_SECONDS;
        wait_until(&has_work, &lock, clock_now() + seconds);
    } else {
        pthread_mutex_unlock(&lock);
        sched_yield();
        pthread_mutex_lock(&lock);
    }
}

static void *serve(void *unused) {
    CALLS_MPI;
    double last_event = 0;
    int64_t seen_count = 0, seen_heads = 0;
    pthread_mutex_lock(&lock);
    while (!stopping || moving || expected_count) {
        const double start = clock_now();
        const bool has_delivered = deliver_arrivals(), has_finished = finish_moves();
        if (awaited_count && clock_now() > start + BUSY_POLL_SECONDS) last_event = start;
        if (has_finished || has_delivered || seen_count != posted_count) {
            last_event = clock_now(), seen_count = posted_count;
        } else {
            const bool heads_go_on = seen_heads != head_count;
            seen_heads = head_count;
            pause_after(clock_now() - last_event, heads_go_on);
        }
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

static bool start(char *given_sink) {
    wire = ranks_wire_communicator();
    sink = given_sink;
    stopping = false;
    return pthread_create(&thread, NULL, serve, NULL) == 0;
}

static void stop(void) {
    pthread_mutex_lock(&lock);
    stopping = true;
    call_thread();
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
}

const struct carrier plain_carrier = {WIRE_ENCLOSED_BYTES, start,          stop,
                                      send_letter,         receive_letter, receive_within};
