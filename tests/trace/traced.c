/* Programs whose tasks are known, for traces.py to trace. Usage: traced SCENE [ARGUMENT]...
 * Each start of the runtime prints this rank's counters as a line of JSON. */
#include <inttypes.h>
#include <pleiad.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#ifdef HAVE_MPI
#include <pleiad/mpi.h>
#endif

enum { LENGTH = 1 << 18 };

static char **arguments;

static void require(pld_status status) {
    if (status == PLD_OK) return;
    fprintf(stderr, "%s\n", pld_error());
    exit(EXIT_FAILURE);
}

static void stop(void) {
    pld_counters counted;
    require(pld_sync());
    require(pld_get_counters(&counted));
    printf("{\"rank\": %d, \"tasks\": %" PRId64 ", \"to_gpus\": %" PRId64
           ", \"from_gpus\": %" PRId64 ", \"between\": %" PRId64 ", \"sent\": %" PRId64 "}\n",
           pld_rank(), counted.cpu_tasks + counted.gpu_tasks, counted.bytes_to_gpus,
           counted.bytes_from_gpus, counted.bytes_between_devices, counted.bytes_sent_to_ranks);
    fflush(stdout);
    require(pld_shutdown());
}

static void add(const char *label, pld_array out, pld_array x, pld_array y) {
    pld_trace_begin(label);
    pld_add(out, x, y);
    pld_trace_end();
}

static void one_task(const char *label) {
    pld_array x = pld_vector(PLD_F64, 10);
    add(label, x, x, x);
    pld_free(x);
}

/* ---- Scenes, with the runtime started */

/* One task for each label; traces.py has the edges. */
static void graph(void) {
    pld_array a = pld_vector(PLD_F64, LENGTH), b = pld_like(a), c = pld_like(a), d = pld_like(a);
    add("source", a, pld_index(0), pld_real(1));
    add("left 1", b, a, a);
    add("left 2", b, b, b);
    add("right", c, a, pld_real(1));
    add("overwrite", a, pld_real(1), pld_real(2));
    add("join", d, b, c);
    add("after", a, a, a);
    for (int i = 0; i < 50; i++) one_task("alone"); /* a freed tile's address comes again */
}

static void *on_another_thread(void *unused) {
    one_task("other thread");
    return unused;
}

PLD_FUNCTION(twice, double, (double, x), { return 2 * x; })

static pld_status do_nothing(const pld_tile *tiles, const void *argument) {
    (void)tiles, (void)argument;
    return PLD_OK;
}

static void functions(void) {
    static pld_codelet codelet = {.cpu = do_nothing};
    codelet.name = arguments[0];
    pld_array x = pld_vector(PLD_F64, 10);
    pld_map(x, &twice, x);
    pld_task(&codelet, 1, &(pld_operand){.array = x, .access = PLD_READ_WRITE}, NULL, 0);
}

/* Often, since a slow machine may pause between two calls. */
static void fused(void) {
    pld_array x = pld_vector(PLD_F64, LENGTH / 8), sum = pld_scalar(PLD_F64);
    pld_trace_begin("sum");
    for (int i = 0; i < 20; i++) {
        pld_add(x, x, pld_real(1));
        pld_map(x, &twice, x);
        require(pld_wait(pld_reduce(sum, PLD_SUM, PLD_ALL, x)));
    }
    pld_trace_end();
}

/* The arguments are a label and a codelet's name. */
static void wide(void) {
    enum { ARRAYS = 250 };
    pld_graph *recorded;
    pld_array x[ARRAYS];
    pld_use(pld_on_device(0));
    for (int i = 0; i < ARRAYS; i++) x[i] = pld_vector(PLD_F64, 1000);
    require(pld_record_begin());
    for (int i = 0; i < ARRAYS; i++) pld_add(x[i], x[i], pld_real(1));
    require(pld_record_end(&recorded));
    pld_trace_begin(*arguments++);
    pld_replay(recorded);
    functions();
    pld_trace_end();
    pld_graph_free(recorded);
}

static pld_status say_launch(const pld_tile *tiles, const void *argument, void *stream) {
    (void)tiles, (void)argument, (void)stream;
    fprintf(stderr, "%ld launch\n", syscall(SYS_gettid));
    return PLD_OK;
}

static void ranges(void) {
    static const pld_codelet codelet = {.name = "mine", .cpu = do_nothing, .cuda = say_launch};
    pld_use(pld_on_device(pld_best_device()));
    pld_array x = pld_vector(PLD_F64, 10);
    pld_trace_begin("outer");
    add("inner", x, pld_index(0), pld_real(1));
    pld_sort(x, PLD_DESCENDING);
    pld_task(&codelet, 1, &(pld_operand){.array = x, .access = PLD_READ_WRITE}, NULL, 0);
    pld_trace_end();
    pld_trace_end(); /* one too many, which must not close a range of the program's */
}

static void labels(void) {
    pld_trace_end();
    pld_trace_begin("outer");
    one_task("inner");
    pthread_t thread;
    if (pthread_create(&thread, NULL, on_another_thread, NULL) || pthread_join(thread, NULL))
        abort();
    for (int i = 0; i < 100; i++) pld_trace_begin("deep");
    one_task("deepest");
    for (int i = 0; i < 100; i++) pld_trace_end();
    one_task("inner");
    pld_trace_end();
    one_task(NULL);
    for (char **label = arguments; *label; label++) one_task(*label);
}

/* Through every device in turn, and to and from the caller. */
static void moves(void) {
    static double values[LENGTH];
    pld_use(pld_on_device(0));
    pld_array x = pld_vector(PLD_F64, LENGTH), other = pld_like(x);
    pld_write_async(x, values, sizeof values);
    for (int turn = 0; turn < 3 * pld_device_count(); turn++) {
        pld_use(pld_on_device(turn % pld_device_count()));
        add("travelling", x, x, pld_real(1));
        pld_use(pld_on_device(0));
        add("staying", other, other, pld_real(1));
    }
    require(pld_read(values, sizeof values, x));
}

static void replays(void) {
    static double values[LENGTH];
    pld_use(pld_on_device(0));
    pld_array x = pld_vector(PLD_F64, LENGTH);
    pld_graph *recorded;
    require(pld_record_begin());
    pld_write_async(x, values, sizeof values);
    pld_add(x, x, pld_real(1));
    pld_read_async(values, sizeof values, x);
    require(pld_record_end(&recorded));
    for (int i = 0; i < 5; i++) pld_replay(recorded);
    pld_graph_free(recorded);
}

static void spread_sort(void) {
    pld_array keys = pld_vector(PLD_I32, LENGTH), sum = pld_scalar(PLD_I64);
    pld_distribute(keys, &(pld_distribution){.kind = PLD_BLOCK});
    pld_multiply(keys, pld_index(0), pld_int(1640531527));
    pld_sort(keys, PLD_ASCENDING);
    pld_reduce(sum, PLD_SUM, PLD_ALL, keys);
}

/* A new label for every ten tasks. */
static void many(void) {
    pld_array x = pld_vector(PLD_F64, 10);
    const long count = strtol(arguments[0], NULL, 10);
    for (long i = 0; i < count; i++) {
        char label[32];
        snprintf(label, sizeof label, "step %ld", i / 10);
        add(label, x, x, pld_real(1));
    }
}

static void restarts(void) {
    for (int i = 0; i < 2; i++) {
        one_task("early");
        stop();
        require(pld_init(NULL));
    }
    one_task("last");
}

static void crash(void) {
    one_task("before");
    require(pld_sync());
    raise(SIGKILL);
}

static void say_exit(void) { fputs("exit handler\n", stderr); }

static void handlers(void) {
    signal(SIGCHLD, SIG_IGN);
    atexit(say_exit);
    one_task("handled");
}

/* Files cannot grow past the log's first reservation. */
static void no_room(void) {
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20});
    many();
}

static pld_status nap(const pld_tile *tiles, const void *unused) {
    (void)tiles, (void)unused;
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    return PLD_OK;
}

/* Tasks on one slice, or on one each; or on one, with pauses between them. */
static void naps(void) {
    const pld_array x = pld_vector(PLD_F64, 32);
    for (int i = 0; i < 32; i++) {
        const int at = strcmp(*arguments, "apart") ? 0 : i;
        const pld_operand operand = {pld_slice(x, at, at + 1), PLD_READ_WRITE, .whole = true};
        pld_task(&(pld_codelet){.name = "nap", .cpu = nap}, 1, &operand, NULL, 0);
        for (int k = 0; k < 2 && !strcmp(*arguments, "slowly"); k++) nap(NULL, NULL);
    }
    pld_copy(pld_slice(x, 1, 32), pld_slice(x, 0, 31));
}

static const struct {
    const char *name;
    void (*run)(void);
} scenes[] = {{"graph", graph},       {"labels", labels},       {"moves", moves},
              {"replays", replays},   {"sort", spread_sort},    {"many", many},
              {"restarts", restarts}, {"crash", crash},         {"handlers", handlers},
              {"no-room", no_room},   {"functions", functions}, {"wide", wide},
              {"ranges", ranges},     {"fused", fused},         {"naps", naps}};

#ifdef HAVE_MPI
/* The last rank takes no part. */
static void on_some_ranks(void) {
    int provided, rank, count;
    MPI_Comm some;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    MPI_Comm_split(MPI_COMM_WORLD, rank < count - 1 ? 0 : MPI_UNDEFINED, rank, &some);
    if (some != MPI_COMM_NULL) {
        require(pld_init_mpi(NULL, some));
        spread_sort();
        stop();
    }
    MPI_Finalize();
}
#endif

int main(int count, char **words) {
#ifdef HAVE_MPI
    if (count == 2 && strcmp(words[1], "some-ranks") == 0) return on_some_ranks(), EXIT_SUCCESS;
#endif
    for (size_t i = 0; count > 1 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(words[1], scenes[i].name) != 0) continue;
        arguments = words + 2;
        require(pld_init(NULL));
        scenes[i].run();
        stop();
        return EXIT_SUCCESS;
    }
    return 2;
}
