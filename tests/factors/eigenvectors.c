/* Tridiagonal matrices whose eigenvalues are too close to tell apart in a double. */
#include "tests/factors/factors.h"

#include <math.h>
#include <stdlib.h>

enum { ORDER = 210 };
enum kind { ZEROS, IDENTITY, GLUED, ALMOST_DIAGONAL, TWO_VALUES, GRADED, SPRINGS, CLEMENT, KINDS };

/* `tiny` is how much the parts of the matrix feel of each other. */
static void entries_of(double *on, double *beside, enum kind kind, int i, double tiny) {
    switch (kind) {
    case IDENTITY: *on = 1, *beside = 0; break;
    case GLUED: *on = abs(i % 21 - 10), *beside = i % 21 == 20 ? tiny : 1; break;
    case ALMOST_DIAGONAL: *on = 1, *beside = tiny; break;
    case TWO_VALUES: *on = 0, *beside = i % 2 ? tiny : 256; break;
    case GRADED: *on = pow(tiny, i / 50.0), *beside = *on / 3; break;
    case SPRINGS: *on = 2, *beside = -1; break;
    case CLEMENT: *on = 0, *beside = sqrt((i + 1.0) * (ORDER - 1 - i)); break;
    default: *on = *beside = 0;
    }
}

/* The vectors come from two calls, which part in the middle of a cluster. */
static void find_all(pld_type type, enum kind kind, double tiny, double scale) {
    enum { FIRST_CALL = 95 };
    const struct dense bands = dense_new(ORDER, 2), a = dense_new(ORDER, ORDER);
    for (int i = 0; i < ORDER; i++)
        entries_of(&ELEMENT(bands, i, 0), &ELEMENT(bands, i, 1), kind, i, tiny);
    EACH_ELEMENT(bands, i, j) ELEMENT(bands, i, j) *= scale;
    const pld_array both = array_of(type, PLD_ROW_MAJOR, bands), on = pld_column(both, 0),
                    beside = pld_slice(pld_column(both, 1), 0, ORDER - 1);
    const struct dense rounded = dense_of(both);
    EACH_ELEMENT(a, i, j)
    ELEMENT(a, i, j) = llabs(i - j) > 1 ? 0 : ELEMENT(rounded, i < j ? i : j, i != j) / scale;

    const pld_array values = pld_vector(type, ORDER),
                    vectors = pld_matrix(type, ORDER, ORDER, PLD_COLUMN_MAJOR);
    for (int from = 0, to = FIRST_CALL; from < ORDER; from = to, to = ORDER)
        pld_tridiag_eigenvectors(pld_slice(values, from, to),
                                 pld_block(vectors, 0, ORDER, from, to), on, beside,
                                 &(pld_eigen_options){.first = from});
    const struct dense found = dense_of(values);
    EACH_ELEMENT(found, i, j) ELEMENT(found, i, j) /= scale;
    expect_eigenpairs(found, dense_of(vectors), a, type);
    pld_free(both), pld_free(values), pld_free(vectors);
    dense_free_all();
}

START_TEST(clusters_have_orthogonal_vectors) {
    if (!start_placed(setting_at(_i))) return;
    static const double tinies[] = {1e-6, 1e-14, 3e-16, 1e-30};
    for (enum kind kind = ZEROS; kind < KINDS; kind++)
        for (int i = 0; i < (kind >= GLUED && kind <= GRADED ? COUNT(tinies) : 1); i++)
            if (begin_row("kind %d, %g", kind, tinies[i]))
                find_all(i == 1 && kind == GLUED ? PLD_F32 : PLD_F64, kind, tinies[i], 1);
    for (int sign = -1; sign <= 1; sign += 2) {
        name_row("at one end of the range");
        find_all(PLD_F64, GLUED, 1e-9, ldexp(1, sign * 980));
        find_all(PLD_F64, IDENTITY, 0, ldexp(1, sign * 1020));
    }
}
END_TEST

/* A chain of springs, whose modes are sines. A tolerance makes only the values coarse. */
START_TEST(a_few_vectors_of_a_long_matrix) {
    if (!start_placed(setting_at(_i))) return;
    enum { LENGTH = 30000, COUNT = 3 };
    const pld_array on = pld_vector(PLD_F64, LENGTH), beside = pld_vector(PLD_F64, LENGTH - 1);
    const pld_array vectors = pld_matrix(PLD_F64, LENGTH, COUNT, PLD_ROW_MAJOR);
    pld_copy(on, pld_real(2)), pld_copy(beside, pld_real(-1));
    pld_tridiag_eigenvectors(pld_vector(PLD_F64, COUNT), vectors, on, beside,
                             &(pld_eigen_options){.first = 1, .tolerance = 1e-3});
    const struct dense found = dense_of(vectors), sines = dense_new(LENGTH, COUNT);
    const double step = M_PI / (LENGTH + 1);
    EACH_ELEMENT(sines, i, j)
    ELEMENT(sines, i, j) = copysign(sqrt(2.0 / (LENGTH + 1)), ELEMENT(found, 0, j)) *
                           sin(step * (double)((i + 1) * (j + 2)));
    EXPECT_NEAR(found, sines, PLD_F64, 1, 1 / (step * step));
    expect_orthonormal(found, PLD_F64);
    dense_free_all();
}
END_TEST

void add_eigenvector_tests(Suite *suite) {
    add_test_in(suite, clusters_have_orthogonal_vectors,
                "one-tile simd-base gpu-one-tile gpus gpu-ranks");
    add_test_in(suite, a_few_vectors_of_a_long_matrix,
                "one-tile simd-avx2 gpu-one-tile ranks gpu-ranks");
}
