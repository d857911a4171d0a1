/* Some of what Pleiad does, each timed and checked against its known answer. */
#include <float.h>
#include <math.h>
#include <pleiad.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    KEYS = 16777213, /* a prime below 2^24, so that a float holds every key */
    ROWS = 4000,
    COLUMNS = 5000,
    ORDER = 4000,
    UNKNOWNS = 2000,
    STRETCH = 100000,
    STRETCHES = 100
};

static void check(pld_status status) {
    if (status == PLD_OK) return;
    fprintf(stderr, "demo: %s\n", pld_error());
    exit(EXIT_FAILURE);
}

/* In a cluster every rank runs this program, and one speaks for all. */
__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (pld_rank() == 0) vprintf(format, arguments);
    va_end(arguments);
}

static double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

struct stopwatch {
    double start;
    pld_counters counters;
};

static struct stopwatch start(void) {
    struct stopwatch watch;
    check(pld_sync());
    check(pld_get_counters(&watch.counters));
    watch.start = seconds();
    return watch;
}

static void stop(const struct stopwatch *watch) {
    check(pld_sync());
    double elapsed = seconds() - watch->start;
    pld_counters now;
    check(pld_get_counters(&now));
    say("  %.1f ms; tasks%s: %lld on CPUs, %lld on GPUs\n", 1e3 * elapsed,
        pld_rank_count() > 1 ? " of rank 0" : "",
        (long long)(now.cpu_tasks - watch->counters.cpu_tasks),
        (long long)(now.gpu_tasks - watch->counters.gpu_tasks));
}

static bool verdict(int wrong, const char *claim) {
    if (wrong)
        say("  WRONG in %d values: expected that %s\n", wrong, claim);
    else
        say("  checked: %s\n", claim);
    return !wrong;
}

static void list_devices(void) {
    say("Pleiad %s\n", pld_version());
    for (int i = 0; i < pld_device_count(); i++) {
        pld_device device;
        check(pld_get_device(&device, i));
        say("  device %d: %s, %d %s, %.1f GiB", i, device.name, device.cores,
            device.is_gpu ? "multiprocessors" : "cores", ldexp((double)device.total_bytes, -30));
        if (pld_rank_count() > 1) say(", on rank %d", device.rank);
        say("\n");
    }
}

static bool sort_keys(void) {
    static float keys[KEYS];
    say("Sorting %d shuffled keys\n", KEYS);
    for (int64_t i = 0; i < KEYS; i++) keys[i] = (float)(i * 10368889 % KEYS);
    pld_array x = pld_vector(PLD_F32, KEYS);
    check(pld_write(x, keys, sizeof keys));

    struct stopwatch watch = start();
    pld_sort(x, PLD_ASCENDING);
    stop(&watch);

    check(pld_read(keys, sizeof keys, x));
    pld_free(x);
    int wrong = 0;
    for (int i = 0; i < KEYS; i++) wrong += keys[i] != (float)i;
    return verdict(wrong, "they are 0, 1, 2, ...");
}

static bool reduce_a_matrix(void) {
    say("Reducing a %d x %d multiplication table\n", ROWS, COLUMNS);
    pld_array table = pld_matrix(PLD_I32, ROWS, COLUMNS, PLD_ROW_MAJOR);
    pld_array sums = pld_vector(PLD_I64, ROWS), maxima = pld_vector(PLD_I32, COLUMNS);
    pld_array total = pld_scalar(PLD_I64), position = pld_scalar(PLD_I64);
    pld_multiply(table, pld_index(0), pld_index(1));

    struct stopwatch watch = start();
    pld_reduce(sums, PLD_SUM, PLD_EACH_ROW, table);
    pld_reduce(total, PLD_SUM, PLD_ALL, sums);
    pld_reduce(maxima, PLD_MAX, PLD_EACH_COLUMN, table);
    pld_argmax(position, PLD_ALL, table);
    stop(&watch);

    static int64_t row_sums[ROWS];
    static int32_t column_maxima[COLUMNS];
    int64_t sum, last;
    check(pld_read(row_sums, sizeof row_sums, sums));
    check(pld_read(column_maxima, sizeof column_maxima, maxima));
    check(pld_read_int(&sum, total));
    check(pld_read_int(&last, position));
    pld_free(table);
    pld_free(sums);
    pld_free(maxima);
    pld_free(total);
    pld_free(position);

    const int64_t across = (int64_t)COLUMNS * (COLUMNS - 1) / 2,
                  down = (int64_t)ROWS * (ROWS - 1) / 2;
    int wrong = (sum != across * down) + (last != (int64_t)ROWS * COLUMNS - 1);
    for (int r = 0; r < ROWS; r++) wrong += row_sums[r] != r * across;
    for (int c = 0; c < COLUMNS; c++) wrong += column_maxima[c] != (ROWS - 1) * c;
    return verdict(wrong, "the row sums, total, column maxima and argmax are exact");
}

static bool find_eigenvalues(void) {
    say("Finding the %d modes of a vibrating string\n", ORDER);
    pld_array diagonal = pld_vector(PLD_F64, ORDER), beside = pld_vector(PLD_F64, ORDER - 1);
    pld_array eigenvalues = pld_like(diagonal);
    pld_copy(diagonal, pld_real(2));
    pld_copy(beside, pld_real(-1));

    struct stopwatch watch = start();
    pld_tridiag_eigenvalues(eigenvalues, diagonal, beside, NULL);
    stop(&watch);

    static double found[ORDER];
    check(pld_read(found, sizeof found, eigenvalues));
    pld_free(diagonal);
    pld_free(beside);
    pld_free(eigenvalues);
    int wrong = 0;
    for (int k = 1; k <= ORDER; k++)
        wrong += !(fabsl(found[k - 1] - (2 - 2 * cosl(k * acosl(-1) / (ORDER + 1)))) <=
                   16 * DBL_EPSILON);
    return verdict(wrong, "eigenvalue k is 2 - 2 cos(k pi / (n + 1)), within 16 eps");
}

static bool solve_a_system(void) {
    say("Solving %d random equations\n", UNKNOWNS);
    pld_array a = pld_matrix(PLD_F64, UNKNOWNS, UNKNOWNS, PLD_COLUMN_MAJOR);
    pld_array b = pld_vector(PLD_F64, UNKNOWNS), x = pld_like(b), error = pld_scalar(PLD_F64);
    pld_random_normal(a, 1);
    pld_reduce(b, PLD_SUM, PLD_EACH_ROW, a);

    struct stopwatch watch = start();
    pld_solve(x, a, b);
    stop(&watch);

    /* These three are fused into one pass over x. */
    pld_subtract(x, x, pld_real(1));
    pld_abs(x, x);
    pld_reduce(error, PLD_MAX, PLD_ALL, x);
    double largest;
    check(pld_read_real(&largest, error));
    pld_free(a);
    pld_free(b);
    pld_free(x);
    pld_free(error);
    return verdict(!(largest < 1e-8), "every unknown is 1, within 1e-8");
}

/* Sets a flag for each prime of a stretch of numbers, which begins at the argument. Later
 * stretches also get the flags of the first. */
static pld_status sieve(const pld_tile *tiles, const void *argument) {
    const int64_t first = *(const int64_t *)argument, end = first + tiles[0].rows;
    int32_t *flags = tiles[0].data;
    const int32_t *is_prime = first ? tiles[1].data : flags;
    for (int64_t n = first; n < end; n++) flags[n - first] = n > 1;
    for (int64_t p = 2; p * p < end; p++) {
        if (!is_prime[p]) continue;
        for (int64_t n = first ? (first + p - 1) / p * p : p * p; n < end; n += p)
            flags[n - first] = 0;
    }
    return PLD_OK;
}

/* The operands say what waits for what: the first stretch, then the others side by side, and then
 * a built-in sum. */
static bool count_primes(void) {
    say("Counting the primes below %d, by a graph of %d tasks of our own\n", STRETCH * STRETCHES,
        STRETCHES);
    const pld_codelet codelet = {"sieve", .cpu = sieve};
    pld_array flags = pld_vector(PLD_I32, (int64_t)STRETCH * STRETCHES),
              count = pld_scalar(PLD_I64);

    struct stopwatch watch = start();
    for (int64_t first = 0; first < pld_size(flags); first += STRETCH) {
        const pld_operand operands[] = {
            {pld_slice(flags, first, first + STRETCH), PLD_WRITE, .whole = true},
            {pld_slice(flags, 0, STRETCH), PLD_READ, .whole = true}};
        pld_task(&codelet, first ? 2 : 1, operands, &first, sizeof first);
    }
    pld_reduce(count, PLD_SUM, PLD_ALL, flags);
    stop(&watch);

    int64_t primes;
    check(pld_read_int(&primes, count));
    pld_free(flags);
    pld_free(count);
    return verdict(primes != 664579, "there are 664579");
}

int main(void) {
    check(pld_init(NULL));
    list_devices();
    bool right = sort_keys();
    right &= reduce_a_matrix();
    right &= find_eigenvalues();
    right &= solve_a_system();
    right &= count_primes();
    check(pld_shutdown());
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
