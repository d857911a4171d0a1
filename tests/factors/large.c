/* Matrices that are large enough for the library to choose a tile algorithm by itself, or too large
 * for a GPU. Multiplying the factors would take too long, so they are judged by what they solve. */
#include "tests/factors/factors.h"

#include <math.h>

enum storage { OWN, WRAPPED, PINNED, DEALT, STORAGES };
enum { SIDES = 3 };

struct stored {
    pld_array array;
    double *memory;
};

static struct stored store(struct dense a, enum storage storage, pld_layout layout) {
    const int64_t leading = a.rows + 3;
    struct stored s = {array_of(PLD_F64, layout, a), NULL};
    if (storage == DEALT)
        DONE(pld_distribute(s.array, &(pld_distribution){.kind = PLD_BLOCK_CYCLIC,
                                                         .tile = {a.rows / 5, a.rows / 7}}));
    if (storage == OWN || storage == DEALT) return s;
    const pld_array own = s.array;
    s.memory = storage == PINNED ? pld_host_alloc((size_t)(leading * a.rows) * sizeof(double))
                                 : dense_new(a.rows, leading).values;
    s.array = pld_wrap_matrix(PLD_F64, a.rows, a.rows, layout, leading, s.memory);
    pld_copy(s.array, own);
    pld_free(own);
    OK(pld_acquire(s.array, PLD_READ_WRITE));
    pld_release(s.array);
    return s;
}

static int64_t order_for(const struct setting *setting) {
    return setting->device_bytes ? 3100 : setting->gpu ? 1500 : 600;
}

static void factor_and_solve(bool is_lu, enum storage storage, pld_layout layout) {
    const int64_t order = order_for(current_setting());
    const struct dense a = is_lu ? dense_noise(order, order, row_seed())
                                 : dense_positive(order, row_seed()),
                       b = dense_noise(order, SIDES, 1);
    const struct stored s = store(a, storage, layout);
    const pld_array x = array_of(PLD_F64, PLD_ROW_MAJOR, b), rows = pld_vector(PLD_I32, order);
    OK(pld_sync());
    const int64_t before = own_kernels();
    DONE(is_lu ? pld_lu(s.array, rows) : pld_cholesky(s.array, PLD_LOWER));
    if (runs_on_ranks() && !current_setting()->gpu) EXPECT(own_kernels() - before >= 10);
    DONE(is_lu ? pld_lu_solve(x, s.array, rows) : pld_cholesky_solve(x, s.array, PLD_LOWER));
    expect_solution(dense_of(x), a, b, PLD_F64);
    const struct dense factors = dense_of(s.array);
    EACH_ELEMENT(a, i, j)
    EXPECT(is_lu ? i <= j || fabs(ELEMENT(factors, i, j)) <= 1 + 0x1p-51
                 : i >= j || ELEMENT(factors, i, j) == ELEMENT(a, i, j));
    DONE(pld_free(s.array));
    if (storage == PINNED) pld_host_free(s.memory);
    pld_free(x), pld_free(rows);
}

START_TEST(large_matrices_factorise) {
    if (!start_placed(setting_at(_i))) return;
    for (int i = 0; i < 4 * STORAGES; i++) {
        const enum storage storage = (enum storage)(i / 4);
        if ((storage == PINNED && !current_setting()->gpu) ||
            !begin_row("%s, storage %d, layout %d", i % 2 ? "LU" : "Cholesky", storage, i / 2 % 2))
            continue;
        factor_and_solve(i % 2, storage, i / 2 % 2 ? PLD_COLUMN_MAJOR : PLD_ROW_MAJOR);
        dense_free_all();
    }
}
END_TEST

START_TEST(large_systems_are_solved) {
    if (!start_placed(setting_at(_i))) return;
    const int64_t order = order_for(current_setting());
    const struct dense a = dense_noise(order, order, 2), b = dense_noise(order, SIDES, 3);
    const pld_array matrix = array_of(PLD_F64, PLD_ROW_MAJOR, a),
                    x = array_of(PLD_F64, PLD_COLUMN_MAJOR, b);
    pld_solve(x, matrix, x);
    expect_solution(dense_of(x), a, b, PLD_F64);
    pld_inverse(matrix, matrix);
    const struct dense inverse = dense_of(matrix);
    EXPECT_NEAR(dense_product(a, dense_product(inverse, b)), b, PLD_F64, order,
                dense_norm(a) * dense_norm(inverse));
    dense_free_all();
}
END_TEST

/* Here LAPACK has threads of its own, while products come and go beside it. */
START_TEST(large_matrices_decompose) {
    if (!start_placed(setting_at(_i))) return;
    enum { ORDER = 470 };
    const struct dense a = dense_positive(ORDER, 4), b = dense_noise(50, 50, 5);
    const pld_array matrix = array_of(PLD_F64, PLD_ROW_MAJOR, a),
                    values = pld_vector(PLD_F64, ORDER), vectors = pld_like(matrix);
    const pld_array small = array_of(PLD_F64, PLD_ROW_MAJOR, b), square = pld_like(small);
    pld_eigenvectors(values, vectors, matrix, PLD_UPPER, NULL);
    for (int i = 0; i < 500; i++) DONE(pld_gemm(square, pld_int(1), small, small, pld_int(0)));
    expect_eigenpairs(dense_of(values), dense_of(vectors), a, PLD_F64);
    EXPECT_NEAR(dense_of(square), dense_product(b, b), PLD_F64, 0, 0);
    dense_free_all();
}
END_TEST

START_TEST(a_tall_matrix_is_not_gathered) {
    if (!start_placed(setting_at(_i))) return;
    const int64_t rows = current_setting()->device_bytes ? 400000 : 20000, columns = 20;
    const struct dense a = dense_noise(rows, columns, 6), b = dense_noise(rows, 2, 7);
    const pld_array matrix = array_of(PLD_F64, PLD_ROW_MAJOR, a),
                    sides = array_of(PLD_F64, PLD_ROW_MAJOR, b);
    const pld_array x = pld_matrix(PLD_F64, columns, 2, PLD_ROW_MAJOR);
    const bool has_peers = !current_setting()->device_bytes;
    if (has_peers) {
        IN_BLOCKS(matrix, NULL), IN_BLOCKS(sides, NULL);
        pld_use(pld_anywhere());
        bytes_moved();
    }
    DONE(pld_solve(x, matrix, sides));
    if (has_peers)
        EXPECT(bytes_moved() < 8 * columns * columns * (int64_t)sizeof(double) * peer_count());
    expect_solution(dense_of(x), a, b, PLD_F64);
    dense_free_all();
}
END_TEST

void add_large_factor_tests(Suite *suite) {
    static const char all[] =
        "one-tile gpu-one-tile gpu-small-memory gpus gpus-small-memory ranks gpu-ranks";
    add_test_in(suite, large_matrices_factorise, all);
    add_test_in(suite, large_systems_are_solved, all);
    add_test_in(suite, large_matrices_decompose, "one-tile gpu-one-tile");
    add_test_in(suite, a_tall_matrix_is_not_gathered, WITH_PEERS " gpu-small-memory");
}
