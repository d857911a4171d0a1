#include "bench/programs/gradients.h"

#include <math.h>
#include <stdlib.h>

static int neighbours_of(int64_t *found, int64_t at, int64_t side) {
    int count = 0;
    if (at >= side) found[count++] = at - side;
    if (at % side) found[count++] = at - 1;
    if ((at + 1) % side) found[count++] = at + 1;
    if (at + side < side * side) found[count++] = at + side;
    return count;
}

static pld_array laplacian(int64_t side) {
    const int64_t n = side * side;
    int64_t *starts = touched_memory((size_t)(6 * n + 1) * sizeof *starts),
            *columns = starts + n + 1;
    double *values = touched_memory((size_t)(5 * n) * sizeof *values);
    starts[0] = 0;
    for (int64_t row = 0; row < n; row++) {
        const int64_t first = starts[row];
        columns[first] = row;
        starts[row + 1] = first + 1 + neighbours_of(columns + first + 1, row, side);
        for (int64_t k = first; k < starts[row + 1]; k++) values[k] = k == first ? 4 : -1;
    }
    const pld_array matrix = pld_sparse(PLD_F64, n, n, starts, columns, values);
    free(starts);
    free(values);
    return matrix;
}

struct gradients gradients_make(int64_t side) {
    const pld_array x = pld_vector(PLD_F64, side * side), rr = pld_scalar(PLD_F64);
    return (struct gradients){side,        laplacian(side), x,
                              pld_like(x), pld_like(x),     pld_like(x),
                              rr,          pld_like(rr),    pld_like(rr)};
}

void gradients_restart(void *gradients) {
    const struct gradients *s = gradients;
    pld_copy(s->x, pld_int(0));
    pld_copy(s->r, pld_int(1));
    pld_copy(s->p, s->r);
    pld_dot(s->rr, s->r, s->r);
    require_ok(pld_sync());
}

void gradients_iterate(void *gradients) {
    const struct gradients *s = gradients;
    pld_gemv(s->q, pld_int(1), s->a, s->p, pld_int(0));
    pld_dot(s->alpha, s->p, s->q);
    pld_divide(s->alpha, s->rr, s->alpha);
    pld_axpy(s->x, s->alpha, s->p);
    pld_negate(s->alpha, s->alpha);
    pld_axpy(s->r, s->alpha, s->q);
    pld_copy(s->beta, s->rr);
    pld_dot(s->rr, s->r, s->r);
    pld_divide(s->beta, s->rr, s->beta);
    pld_geam(s->p, pld_int(1), s->r, s->beta, s->p);
}

/* The residual that the method tracks is the true one, and is orthogonal to b. */
void gradients_check(void *gradients) {
    const struct gradients *s = gradients;
    const int64_t n = s->side * s->side;
    double *x = malloc((size_t)n * sizeof *x), tracked, squares = 0, sum = 0;
    require(x, "memory");
    require_ok(pld_read(x, (size_t)n * sizeof *x, s->x));
    require_ok(pld_read_real(&tracked, s->rr));
    for (int64_t row = 0; row < n; row++) {
        int64_t others[4];
        double residual = 1 - 4 * x[row];
        for (int k = neighbours_of(others, row, s->side); k--;) residual += x[others[k]];
        squares += residual * residual;
        sum += residual;
    }
    require(fabs(squares - tracked) < 1e-6 * squares &&
                fabs(sum) < 1e-6 * sqrt(squares * (double)n),
            "the residual of conjugate gradients");
    free(x);
}
