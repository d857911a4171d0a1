/* What the busiest rank sends and receives, beside what a good program in plain MPI would. The
 * manual's table in doc/messages.md is what this prints under PLEIAD_TEST_PRINT=1. */
#include "device/counters.h"
#include "future/operation.h"
#include "net/ranks.h"
#include "task/message.h"
#include "tests/cluster/grids.h"
#include "tests/support/ranks.h"

#include <math.h>
#include <stdio.h>

enum { SIDE = 512, LENGTH = SIDE * SIDE, WORD = sizeof(double), SLACK_BYTES = 4096, TILE = 64 };

PLD_FUNCTION(blur, double, (pld_near_f64, u),
             { return PLD_AT(u, -1, 0) + PLD_AT(u, 1, 0) + PLD_AT(u, 0, -1) + PLD_AT(u, 0, 1); })

static struct traffic before[2];
static int64_t pieces_before;

static void begin_count(void) {
    OK(pld_sync());
    for (int i = 0; i < 2; i++) before[i] = ranks_traffic(i);
    pieces_before = counter_value(COUNT_PIECES);
    sum_over_ranks(0); /* so that no rank's message comes early */
}

/* `slack` is in bytes. Returns the most pieces that a rank has looked at. */
static int64_t end_count(const char *name, pld_future last, struct traffic by_hand, int64_t slack) {
    name_row("%s", name);
    OK(pld_wait_for(last, INFINITY));
    operations_drain(NULL, NULL); /* without the messages of pld_sync */
    struct traffic own = {0};
    for (int i = 0; i < 2; i++) {
        const struct traffic now = ranks_traffic(i);
        if (now.messages - before[i].messages > own.messages)
            own.messages = now.messages - before[i].messages;
        if (now.bytes - before[i].bytes > own.bytes) own.bytes = now.bytes - before[i].bytes;
    }
    const long long messages = most_over_ranks(own.messages), bytes = most_over_ranks(own.bytes);
    if (test_option("PLEIAD_TEST_PRINT") && pld_rank() == 0)
        printf("| %s | %lld | %lld | %lld | %lld |\n", name, messages, (long long)by_hand.messages,
               bytes, (long long)by_hand.bytes);
    if (messages > 2 * by_hand.messages || bytes > by_hand.bytes * 5 / 4 + slack)
        FAIL("%lld messages of %lld bytes; by hand, %lld of %lld", messages, bytes,
             (long long)by_hand.messages, (long long)by_hand.bytes);
    return most_over_ranks(counter_value(COUNT_PIECES) - pieces_before);
}

/* The first run may make a plan. */
#define COUNTED(name, messages, bytes, ...) \
    ((__VA_ARGS__), begin_count(),          \
     end_count(name, (__VA_ARGS__), (struct traffic){messages, bytes}, SLACK_BYTES))

static int64_t others(void) { return pld_rank_count() - 1; }
static int64_t rounds(void) { return (int64_t)ceil(log2(pld_rank_count())); }

/* Of a rank's share of so many bytes, what is for the others. */
static int64_t leaving(int64_t bytes) {
    return bytes / pld_rank_count() * others() / pld_rank_count();
}

static pld_array spread(pld_array array) {
    SPREAD(array);
    pld_copy(array, pld_int(1));
    return array;
}

static pld_future waited(pld_status status) {
    OK(status);
    return pld_all(0, NULL);
}

/* A rank looks at its own pieces and its neighbours', however many ranks there are. */
enum { FEW_PIECES = 48 };

START_TEST(reductions_scans_reads_and_waits) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = spread(pld_vector(PLD_F64, LENGTH)), y = pld_like(x),
                    total = pld_scalar(PLD_F64);
    const pld_array matrix = spread(pld_matrix(PLD_F64, SIDE, 4L * SIDE, PLD_ROW_MAJOR));
    const pld_array of_rows = spread(pld_vector(PLD_F64, SIDE)),
                    of_columns = spread(pld_vector(PLD_F64, 4L * SIDE));
    double value = 0, *values = allocate(LENGTH, WORD);
    EXPECT(COUNTED("add", 0, 0, pld_add(y, x, x)) == 1);
    EXPECT(COUNTED("dot, then axpy by it", rounds(), WORD * rounds(), pld_dot(total, x, x),
                   pld_axpy(y, total, x)) < FEW_PIECES);
    EXPECT(COUNTED("row sums", 0, 0, pld_reduce(of_rows, PLD_SUM, PLD_EACH_ROW, matrix)) == 1);
    COUNTED("column sums", others(), leaving(4L * SIDE * WORD) * pld_rank_count(),
            pld_reduce(of_columns, PLD_SUM, PLD_EACH_COLUMN, matrix));
    EXPECT(COUNTED("scan", rounds(), WORD * rounds(), pld_scan(y, PLD_SUM, PLD_INCLUSIVE, x)) <
           FEW_PIECES);
    COUNTED("wait", rounds(), 0, waited(pld_sync()));
    COUNTED("read of a reduction's result", rounds(), 0, waited(pld_read_real(&value, total)));
    COUNTED("read of a vector", others() + rounds(),
            leaving((int64_t)LENGTH * WORD) * pld_rank_count(),
            waited(pld_read(values, (size_t)LENGTH * WORD, y)));
    EXPECT(value == LENGTH && values[LENGTH - 1] == LENGTH);
    EXPECT_RAMP(of_columns, SIDE, 0);
    free(values);
}
END_TEST

START_TEST(sparse_products_and_stencils) {
    if (!start_runtime(setting_at(_i))) return;
    const int64_t sides = others() > 1 ? 2 : 1, halo = sides * SIDE * WORD;
    const pld_array a = laplacian(SIDE), x = ones_beside(a), y = pld_like(x), one = pld_int(1),
                    zero = pld_int(0);
    const pld_array grid = spread(pld_matrix(PLD_F64, SIDE, SIDE, PLD_ROW_MAJOR)),
                    next = pld_like(grid);
    const pld_window window = {.radius = 1, .edge = PLD_NEAREST};
    EXPECT(COUNTED("sparse gemv", sides, halo, pld_gemv(y, one, a, x, zero)) < FEW_PIECES);
    EXPECT(COUNTED("the same, transposed", sides, halo,
                   pld_gemv(y, one, pld_transposed(a), x, zero)) < FEW_PIECES);
    EXPECT(COUNTED("sparse column sums", sides, halo, pld_reduce(y, PLD_SUM, PLD_EACH_COLUMN, a)) <
           FEW_PIECES);
    EXPECT(COUNTED("stencil", sides, halo, pld_stencil(next, &blur, &window, grid)) < FEW_PIECES);
    const pld_array total = pld_scalar(PLD_F64);
    pld_reduce(total, PLD_SUM, PLD_ALL, y);
    EXPECT(value_of(total) == 4 * SIDE);
}
END_TEST

/* By hand, a sort's exact splitters take a reduction for each byte of the key, and one scan. */
START_TEST(exchanges) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = spread(pld_vector(PLD_F64, LENGTH)), y = pld_like(x),
                    indices = pld_like_as(x, PLD_I64);
    const pld_array matrix = spread(pld_matrix(PLD_F64, SIDE, SIDE, PLD_ROW_MAJOR)),
                    turned = pld_like(matrix);
    const int64_t moved = leaving((int64_t)LENGTH * WORD);
    pld_random_uniform(x, 1);
    pld_argsort(indices, x, PLD_ASCENDING);
    COUNTED("gather by a permutation", 2 * others(), 2 * moved, pld_gather(y, x, indices));
    COUNTED("scatter by it", 2 * others(), 2 * moved, pld_scatter(y, PLD_SUM, indices, x));
    COUNTED("transpose", others(), moved, pld_copy(matrix, pld_int(1)),
            pld_copy(turned, pld_transposed(matrix)));
    pld_random_uniform(x, 2);
    begin_count();
    end_count("sort", pld_sort(x, PLD_ASCENDING), (struct traffic){others() + 9 * rounds(), moved},
              8192L * pld_rank_count());
    pld_copy(indices, pld_int(7));
    COUNTED("gather of one row by all", 2 * others(), 0, pld_gather(y, x, indices));
}
END_TEST

/* By hand, each tile of a goes along its row of the grid, and each of b down its column. */
START_TEST(a_product_on_a_grid) {
    if (!start_runtime(setting_at(_i))) return;
    int64_t rows = (int64_t)sqrt(pld_rank_count());
    while (pld_rank_count() % rows) rows--;
    const int64_t columns = pld_rank_count() / rows, tiles = SIDE / TILE;
    const int64_t each_row = (tiles + rows - 1) / rows,
                  each_column = (tiles + columns - 1) / columns;
    const int64_t sent = each_row * each_column * (rows + columns - 2);
    pld_array matrices[3];
    for (int i = 0; i < COUNT(matrices); i++) {
        matrices[i] = pld_matrix(PLD_F64, SIDE, SIDE, PLD_ROW_MAJOR);
        pld_distribute(matrices[i], &(pld_distribution){PLD_BLOCK_CYCLIC, .tile = {TILE, TILE},
                                                        .grid = {rows, columns}});
    }
    const int64_t own = each_row * each_column;
    EXPECT(COUNTED("add on a grid", 0, 0, pld_add(matrices[0], matrices[1], matrices[2])) <= own);
    const pld_array total = pld_scalar(PLD_F64);
    EXPECT(COUNTED("sum on a grid", rounds(), rounds() * WORD,
                   pld_reduce(total, PLD_SUM, PLD_ALL, matrices[0])) <= own + FEW_PIECES / 4);
    pld_copy(matrices[1], pld_int(1)), pld_copy(matrices[2], pld_int(1));
    begin_count();
    EXPECT(end_count("gemm on a grid, in tiles of 64 x 64",
                     pld_gemm(matrices[0], pld_int(1), matrices[1], matrices[2], pld_int(0)),
                     (struct traffic){sent, sent * TILE * TILE * WORD},
                     SLACK_BYTES) <= 4 * own * tiles);
    EXPECT_RAMP(pld_diagonal(matrices[0]), SIDE, 0);
}
END_TEST

START_TEST(the_public_counter_has_the_messages) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = spread(pld_vector(PLD_F64, LENGTH)), total = pld_scalar(PLD_F64);
    pld_counters counters[2];
    OK(pld_sync());
    OK(pld_get_counters(&counters[0]));
    OK(pld_wait_for(pld_reduce(total, PLD_SUM, PLD_ALL, x), INFINITY));
    operations_drain(NULL, NULL);
    OK(pld_get_counters(&counters[1]));
    const int64_t sent = counters[1].messages_sent_to_ranks - counters[0].messages_sent_to_ranks;
    EXPECT(sent >= 1 && sent <= rounds());
}
END_TEST

/* Device 0 is the first rank's GPU. The data stops on its host only without PLEIAD_GPU_MESSAGES=1,
 * which needs an MPI that takes GPU memory. */
START_TEST(data_of_a_gpu_crosses_directly_where_it_can) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = pld_vector(PLD_F64, LENGTH), y = pld_vector(PLD_F64, LENGTH);
    pld_distribute(x, &(pld_distribution){PLD_SINGLE, .device = 0});
    pld_distribute(y, &(pld_distribution){PLD_SINGLE, .device = pld_device_count() - 1});
    DONE(pld_copy(x, pld_index(0)));
    pld_counters counters[2];
    OK(pld_get_counters(&counters[0]));
    pld_add(y, x, pld_int(1));
    DONE(pld_add(x, y, pld_int(1)));
    OK(pld_get_counters(&counters[1]));
    const int64_t staged = pld_rank() || messages_reach(device_at(0)) ? 0 : (int64_t)LENGTH * WORD;
    EXPECT(counters[1].bytes_from_gpus - counters[0].bytes_from_gpus == staged);
    EXPECT(counters[1].bytes_to_gpus - counters[0].bytes_to_gpus == staged);
    EXPECT(pld_rank() || messages_reach(device_at(0)) == test_option("PLEIAD_GPU_MESSAGES"));
    EXPECT_RAMP(x, 2, 1);
}
END_TEST

void add_traffic_tests(Suite *suite) {
    add_test_in(suite, reductions_scans_reads_and_waits, "ranks");
    add_test_in(suite, the_public_counter_has_the_messages, "ranks");
    add_test_in(suite, data_of_a_gpu_crosses_directly_where_it_can, "gpu-ranks");
    add_test_in(suite, sparse_products_and_stencils, "ranks");
    add_test_in(suite, exchanges, "ranks");
    add_test_in(suite, a_product_on_a_grid, "ranks");
}
