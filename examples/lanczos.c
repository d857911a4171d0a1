/* The extreme eigenvalues of a large sparse matrix, by Lanczos's method. Random numbers, sparse
 * products, level-1 BLAS and the tridiagonal solver form one graph of tasks, with one wait at its
 * end. The matrix is the Laplacian of a square grid, whose eigenvalues are known.
 *
 *   lanczos [SIDE]
 */
#include <math.h>
#include <pleiad.h>
#include <stdio.h>
#include <stdlib.h>

enum { USUAL_SIDE = 300, LONGEST_SIDE = 1 << 20, STEPS_FOR_EACH_OF_SIDE = 5 };

static void require(bool condition, const char *otherwise) {
    if (condition) return;
    fprintf(stderr, "lanczos: %s\n", otherwise);
    pld_shutdown();
    exit(EXIT_FAILURE);
}

static void require_ok(pld_status status) {
    if (status != PLD_OK) require(false, pld_error());
}

static pld_array laplacian(int64_t side) {
    static const int down[] = {-1, 0, 0, 0, 1}, across[] = {0, -1, 0, 1, 0};
    const int64_t order = side * side;
    int64_t *starts = calloc((size_t)order + 1, sizeof *starts), count = 0;
    int64_t *columns = calloc((size_t)order, 5 * sizeof *columns);
    double *values = calloc((size_t)order, 5 * sizeof *values);
    require(starts && columns && values, "out of memory");
    for (int64_t point = 0; point < order; starts[++point] = count)
        for (int i = 0; i < 5; i++) {
            const int64_t y = point / side + down[i], x = point % side + across[i];
            if (y < 0 || y == side || x < 0 || x == side) continue;
            columns[count] = y * side + x;
            values[count++] = down[i] || across[i] ? -1 : 4;
        }
    pld_array matrix = pld_sparse(PLD_F64, order, order, starts, columns, values);
    free(starts), free(columns), free(values);
    return matrix;
}

/* Fills `ritz` with the eigenvalues of the tridiagonal matrix after as many steps. The basis is not
 * kept orthogonal, which repeats some of them but leaves the extremes right. */
static void lanczos(pld_array ritz, pld_array a) {
    const int64_t steps = pld_size(ritz);
    pld_array alphas = pld_like(ritz), betas = pld_like(ritz), minus = pld_scalar(PLD_F64);
    pld_array v = pld_vector(PLD_F64, pld_extent(a, 0)), w = pld_like(v);
    pld_random_normal(v, 1);
    for (int64_t i = 0; i < steps; i++) {
        pld_array alpha = pld_at(alphas, i), beta = pld_at(betas, i);
        pld_nrm2(beta, v);
        pld_divide(v, v, beta);
        pld_negate(minus, beta);
        pld_gemv(w, pld_real(1), a, v, minus); /* w held the vector before v */
        pld_dot(alpha, v, w);
        pld_negate(minus, alpha);
        pld_axpy(w, minus, v);
        const pld_array next = w;
        w = v, v = next;
    }
    pld_tridiag_eigenvalues(ritz, alphas, pld_slice(betas, 1, steps), NULL);
    pld_free(alphas), pld_free(betas), pld_free(minus), pld_free(v), pld_free(w);
}

int main(int count, char **arguments) {
    char *end = "";
    const int64_t side = count == 2 ? strtoll(arguments[1], &end, 10) : USUAL_SIDE;
    require(count <= 2 && !*end && side >= 10 && side <= LONGEST_SIDE,
            "usage: lanczos [SIDE], which is at least 10");
    require_ok(pld_init(NULL));

    const int64_t steps = STEPS_FOR_EACH_OF_SIDE * side;
    pld_array ritz = pld_vector(PLD_F64, steps);
    lanczos(ritz, laplacian(side));
    double least, greatest;
    require_ok(pld_read_real(&least, pld_at(ritz, 0)));
    require_ok(pld_read_real(&greatest, pld_at(ritz, steps - 1)));

    const double reach = 4 * cos(acos(-1) / (double)(side + 1));
    const double error = fabs(least - (4 - reach)) + fabs(greatest - (4 + reach));
    printf("order %lld, %lld steps: eigenvalues from %.12f to %.12f, off by %.1e\n",
           (long long)side * side, (long long)steps, least, greatest, error);
    require(error < 1e-8, "the eigenvalues are wrong");
    require_ok(pld_shutdown());
    return 0;
}
