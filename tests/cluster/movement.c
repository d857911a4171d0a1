/* What moves between host memories, GPUs or ranks, by the counters. */
#include "codelets/reduce/exact.h"
#include "tests/support/helpers.h"

#include <stdlib.h>

#define EXPECT_MOVED(least, most) expect_moved_at(__FILE__, __LINE__, least, most)

/* A partial result, with what it needs to be combined exactly. */
enum { PARTIAL_BYTES = 16, WORD = sizeof(double) };

static void expect_moved_at(const char *file, int line, int64_t least, int64_t most) {
    const int64_t moved = bytes_moved();
    if (moved < least || moved > most)
        fail_at(file, line, "%lld bytes moved, not %lld to %lld", (long long)moved,
                (long long)least, (long long)most);
}

/* For each line of the array, the peer that owns it; to be freed. */
static int *owners_of(pld_array array, int64_t lines) {
    int *owners = allocate(lines, sizeof *owners);
    for (int i = 0; i < peer_count(); i++) {
        const struct range range = owned_by(array, peer_at(i));
        for (int64_t line = range.from; line < range.to; line++) owners[line] = i;
    }
    return owners;
}

static void redistribute(pld_array array, int64_t lines, const double *weights) {
    int *before = owners_of(array, lines);
    bytes_moved();
    IN_BLOCKS(array, weights);
    int *after = owners_of(array, lines);
    int64_t bytes = 0;
    for (int64_t line = 0; line < lines; line++)
        if (before[line] != after[line]) bytes += pld_size(array) / lines * WORD;
    EXPECT_MOVED(bytes, bytes);
    free(before);
    free(after);
}

START_TEST(only_bytes_that_change_owner_move) {
    enum { LINES = 6007, WIDTH = 5 };
    if (!start_runtime(setting_at(_i))) return;
    const double weights[][MOST_PEERS] = {{1, 1, 1, 1}, {1, 1, 1, 1}, {1.01, 1, 1, 1},
                                          {1, 2, 3, 4}, {9, 1, 0, 2}, {0, 1, 5, 0},
                                          {1},          {0, 1}};
    const pld_array arrays[] = {pld_vector(PLD_F64, LINES),
                                pld_matrix(PLD_F64, LINES, WIDTH, PLD_ROW_MAJOR),
                                pld_matrix(PLD_F64, WIDTH, LINES, PLD_COLUMN_MAJOR)};
    for (int a = 0; a < COUNT(arrays); a++) {
        const pld_array flat = a ? pld_flat(arrays[a]) : arrays[a];
        ON_DEVICE(arrays[a], peer_at(0));
        pld_copy(flat, pld_index(0));
        for (int w = 0; w < COUNT(weights); w++) {
            name_row("array %d, weights %d", a, w);
            redistribute(arrays[a], LINES, weights[w]);
            /* This leaves no older copy that the next change could use. */
            pld_add(flat, flat, pld_int(1));
            EXPECT_MOVED(0, 0);
        }
        EXPECT_RAMP(flat, COUNT(weights), 1);
    }
}
END_TEST

START_TEST(copies_and_halos_move_once) {
    enum { LENGTH = 30000, BYTES = LENGTH * WORD, RADIUS = 3 };
    if (!start_runtime(setting_at(_i))) return;
    const int64_t others = peer_count() - 1;
    const pld_array x = pld_vector(PLD_F64, LENGTH);
    IN_BLOCKS(x, NULL);
    const pld_array y = pld_like(x);
    pld_copy(x, pld_index(0));
    bytes_moved();

    name_row("from blocks to overlap");
    spread_over_peers(x, (pld_distribution){.kind = PLD_OVERLAP, .radius = RADIUS}, NULL);
    EXPECT_MOVED(0, others * 2 * RADIUS * WORD);

    name_row("from one device to copies");
    ON_DEVICE(x, peer_at(0));
    pld_add(x, x, x);
    bytes_moved();
    spread_over_peers(x, (pld_distribution){.kind = PLD_COPY}, NULL);
    EXPECT_MOVED(others * BYTES, others * BYTES);

    name_row("each device reads its own copy");
    pld_negate(y, x);
    EXPECT_MOVED(0, 0);

    name_row("from copies to blocks");
    IN_BLOCKS(x, NULL);
    EXPECT_MOVED(0, 0);
    EXPECT_RAMP(x, 0, 2);
    EXPECT_RAMP(y, 0, -2);
}
END_TEST

START_TEST(the_owner_computes) {
    enum { LENGTH = 30000, BYTES = LENGTH * WORD };
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = pld_vector(PLD_F64, LENGTH), far = pld_vector(PLD_F64, LENGTH);
    IN_BLOCKS(x, ((double[MOST_PEERS]){1, 3, 2, 5}));
    const pld_array y = pld_like(x), narrow = pld_like_as(x, PLD_I32);
    bytes_moved();

    name_row("operands that are distributed alike");
    pld_copy(x, pld_index(0));
    pld_copy(narrow, x);
    pld_copy(y, narrow);
    pld_add(y, y, x);
    EXPECT_MOVED(0, 0);

    name_row("an output on one device");
    const int last = peer_at(peer_count() - 1);
    ON_DEVICE(far, last);
    bytes_moved();
    const int64_t before = own_tasks();
    DONE(pld_copy(far, pld_int(1)));
    EXPECT((own_tasks() > before) == (device_info(last).rank == pld_rank()));
    const pld_counters gain = counted();
    EXPECT((device_info(last).is_gpu ? gain.cpu_tasks : gain.gpu_tasks) == 0);

    name_row("an input comes to the output's owner");
    const struct range there = owned_by(y, last);
    const int64_t elsewhere = BYTES - (there.to - there.from) * WORD;
    pld_add(far, far, y);
    EXPECT_MOVED(elsewhere, elsewhere);
    EXPECT_RAMP(far, 1, 2);
}
END_TEST

START_TEST(reductions_move_only_partial_results) {
    enum { ROWS = 20000, COLUMNS = 7 };
    if (!start_runtime(setting_at(_i))) return;
    /* Ranks exchange theirs in rounds, two for up to four of them. */
    const int64_t carries = (int64_t)peer_count() * (pld_rank_count() > 2 ? 2 : 1);
    const int64_t partials = PARTIAL_BYTES * carries;
    const pld_array matrix = pld_matrix(PLD_F64, ROWS, COLUMNS, PLD_ROW_MAJOR);
    const pld_array total = pld_scalar(PLD_F64), position = pld_scalar(PLD_I64);
    const pld_array of_rows = pld_vector(PLD_F64, ROWS), of_columns = pld_vector(PLD_F64, COLUMNS);
    IN_BLOCKS(matrix, NULL);
    IN_BLOCKS(of_rows, NULL);
    ON_DEVICE(total, peer_at(0));
    ON_DEVICE(position, peer_at(0));
    ON_DEVICE(of_columns, peer_at(peer_count() - 1));
    pld_copy(matrix, pld_index(0));
    bytes_moved();

    name_row("to a scalar");
    pld_reduce(total, PLD_SUM, PLD_ALL, matrix);
    EXPECT_MOVED(1, carries * (int64_t)sizeof(struct exact_packed));
    pld_argmax(position, PLD_ALL, matrix);
    EXPECT_MOVED(1, partials);
    name_row("across the blocks");
    pld_reduce(of_columns, PLD_MAX, PLD_EACH_COLUMN, matrix);
    EXPECT_MOVED(1, COLUMNS * partials);
    name_row("within the blocks");
    pld_reduce(of_rows, PLD_SUM, PLD_EACH_ROW, matrix);
    EXPECT_MOVED(0, 0);

    EXPECT(value_of(total) == COLUMNS * (ROWS - 1.0) * ROWS / 2);
    EXPECT(value_of(position) == (ROWS - 1) * COLUMNS);
    EXPECT_RAMP(of_columns, ROWS - 1, 0);
    EXPECT_RAMP(of_rows, 0, COLUMNS);

    name_row("within the blocks, and then across");
    bytes_moved();
    pld_reduce_2d(total, PLD_SUM, PLD_EACH_ROW, PLD_MAX, matrix);
    EXPECT_MOVED(1, partials);
    EXPECT(value_of(total) == (ROWS - 1) * COLUMNS);
}
END_TEST

enum { KEYS = 1 << 20 };

/* Each gives the place of key i in the order, with ties left as they lie. */
static int64_t in_order(int64_t i) { return i; }
static int64_t reversed(int64_t i) { return KEYS - 1 - i; }
static int64_t shuffled(int64_t i) { return i * 648391 % KEYS; }
static int64_t rotated(int64_t i) { return (i + KEYS / 8) % KEYS; }

START_TEST(a_key_changes_owner_at_most_once) {
    if (!start_runtime(setting_at(_i))) return;
    const struct {
        const char *name;
        int64_t (*place)(int64_t);
        int64_t most; /* larger keys are cut down to this, and so are equal */
    } rows[] = {{"sorted", in_order, KEYS},
                {"all equal", in_order, 0},
                {"reversed", reversed, KEYS},
                {"shuffled", shuffled, KEYS},
                {"mostly equal", rotated, KEYS / 8}};
    /* For each byte of the key, every pair of peers may exchange 256 counts, and a little more. */
    const int64_t splitting = (int64_t)WORD * peer_count() * peer_count() * 3 * 1024;
    const pld_array x = pld_vector(PLD_F64, KEYS);
    IN_BLOCKS(x, ((double[MOST_PEERS]){2, 3, 2, 1}));
    int *owners = owners_of(x, KEYS);
    double *keys = allocate(KEYS, sizeof *keys);

    for (int r = 0; r < COUNT(rows); r++) {
        if (!begin_row("%s", rows[r].name)) continue;
        int64_t bytes = 0;
        for (int64_t i = 0; i < KEYS; i++) {
            const int64_t place = rows[r].place(i);
            keys[i] = (double)(place < rows[r].most ? place : rows[r].most);
            if (owners[place] != owners[i]) bytes += WORD;
        }
        OK(pld_write(x, keys, KEYS * sizeof *keys));
        bytes_moved();
        pld_sort(x, PLD_ASCENDING);
        /* Equal keys may be dealt out so that fewer move. */
        EXPECT_MOVED(rows[r].most == KEYS ? bytes : 0, bytes + splitting);
        EXPECT_RAMP(pld_slice(x, 0, rows[r].most), 0, 1);
        EXPECT_RAMP(pld_slice(x, rows[r].most, KEYS), (double)rows[r].most, 0);
    }
    for (int i = 0; i < peer_count(); i++) {
        const struct range range = owned_by(x, peer_at(i));
        for (int64_t at = range.from; at < range.to; at++) EXPECT(owners[at] == i);
    }
    free(owners);
    free(keys);
}
END_TEST

START_TEST(scatters_into_copies_move_nothing_until_a_read) {
    enum { PLACES = 50, COUNT = 30000, TIMES = 4 };
    if (!start_runtime(setting_at(_i))) return;
    const pld_array indices = pld_vector(PLD_I32, COUNT), counts = pld_vector(PLD_F64, PLACES);
    IN_BLOCKS(indices, NULL);
    spread_over_peers(counts, (pld_distribution){.kind = PLD_COPY, .combine = PLD_SUM}, NULL);
    pld_divide(indices, pld_index(0), pld_int(COUNT / PLACES));
    pld_copy(counts, pld_index(0));
    bytes_moved();
    for (int i = 0; i < TIMES; i++) pld_scatter(counts, PLD_SUM, indices, pld_int(1));
    EXPECT_MOVED(0, 0);
    EXPECT_RAMP(counts, (double)TIMES * COUNT / PLACES, 1);
}
END_TEST

void add_movement_tests(Suite *suite) {
    add_test_in(suite, only_bytes_that_change_owner_move, WITH_PEERS);
    add_test_in(suite, copies_and_halos_move_once, WITH_PEERS);
    add_test_in(suite, the_owner_computes, WITH_PEERS);
    add_test_in(suite, reductions_move_only_partial_results, WITH_PEERS);
    add_test_in(suite, a_key_changes_owner_at_most_once, WITH_PEERS);
    add_test_in(suite, scatters_into_copies_move_nothing_until_a_read, WITH_PEERS);
}
