#include "tests/netlib/shim.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 8, MOST_ROUTINES = 32 };

/* Element (i, j) is `steps` from the first. */
static struct argument {
    pld_array array;
    char *first; /* NULL unless it is to be written back */
    int64_t rows, columns, steps[2];
} arguments[MOST_ARGUMENTS];

static struct tally {
    const char *routine;
    long calls;
} tallies[MOST_ROUTINES], *tally;

static int argument_count;
static pld_type call_type;

static void require(bool condition) {
    if (condition) return;
    fprintf(stderr, "shim: %s\n", pld_error());
    _exit(EXIT_FAILURE);
}

static void finish(void) {
    for (const struct tally *each = tallies; each->routine; each++)
        fprintf(stderr, "shim: %s %ld\n", each->routine, each->calls);
    require(pld_shutdown() == PLD_OK);
}

bool shim_begin(const char *routine, pld_type type) {
    if (syscall(SYS_gettid) != getpid() || tally) return false;
    if (!tallies->routine) require(pld_init(NULL) == PLD_OK && !atexit(finish));
    if (!tallies->routine) pld_use(pld_on_device(pld_best_device()));
    for (tally = tallies; tally->routine && tally->routine != routine;) tally++;
    tally->routine = routine, tally->calls++;
    call_type = type;
    return true;
}

bool shim_decline(void) {
    tally->calls--, tally = NULL;
    return false;
}

void *shim_real_routine(const char *name) { return dlsym(RTLD_NEXT, name); }

static size_t element_size(void) { return call_type == PLD_F32 ? sizeof(float) : sizeof(double); }

static void transfer(const struct argument *a, bool to_array) {
    const size_t size = element_size(), bytes = (size_t)(a->rows * a->columns) * size;
    char *packed = malloc(bytes + 1);
    require(packed && (to_array || pld_read(packed, bytes, a->array) == PLD_OK));
    for (int64_t j = 0; j < a->columns; j++)
        for (int64_t i = 0; i < a->rows; i++) {
            char *theirs = a->first + (i * a->steps[0] + j * a->steps[1]) * (int64_t)size,
                 *ours = packed + (size_t)(i + j * a->rows) * size;
            memcpy(to_array ? ours : theirs, to_array ? theirs : ours, size);
        }
    require(!to_array || pld_write(a->array, packed, bytes) == PLD_OK);
    free(packed);
}

static pld_array take(enum role role, struct argument a) {
    transfer(&a, true);
    if (role == INPUT) a.first = NULL;
    arguments[argument_count++] = a;
    return a.array;
}

pld_array shim_matrix(enum role role, void *data, int rows, int columns, int leading) {
    return take(role, (struct argument){pld_matrix(call_type, rows, columns, PLD_COLUMN_MAJOR),
                                        data,
                                        rows,
                                        columns,
                                        {1, leading}});
}

/* With a negative step, the first element is the last in memory. */
pld_array shim_vector(enum role role, void *data, int length, int step) {
    const int64_t rows = length > 0 ? length : 0,
                  skipped = step < 0 && rows ? (1 - rows) * step : 0;
    return take(role, (struct argument){pld_vector(call_type, rows),
                                        (char *)data + (size_t)skipped * element_size(),
                                        rows,
                                        1,
                                        {step, 0}});
}

pld_array shim_factor(const void *number) {
    return pld_real(call_type == PLD_F32 ? *(const float *)number : *(const double *)number);
}

pld_array shim_own(pld_array array) {
    arguments[argument_count++] = (struct argument){.array = array};
    return array;
}

pld_status shim_end(pld_future work) {
    const pld_status status = pld_wait(work);
    require(status == PLD_OK || status == PLD_E_VALUE);
    for (int i = 0; i < argument_count; i++) {
        if (status == PLD_OK && arguments[i].first) transfer(&arguments[i], false);
        pld_free(arguments[i].array);
    }
    argument_count = 0, tally = NULL;
    return status;
}
