/* Steps on a square grid whose rows are shared out evenly, as one would write them in plain MPI. */
#ifndef BENCH_BASELINES_PLAIN_MPI_H
#define BENCH_BASELINES_PLAIN_MPI_H

#include <stdint.h>

/* One rank's part. The halo vectors have a row of the grid before their start, and one after their
 * end. */
struct plain_grid {
    int side, length; /* of a row, and of its part */
    int64_t *starts;
    int32_t *columns; /* of the Laplacian, counted from this rank's first */
    double *values, *x, *r, *q;
    double *p, *other; /* with halos */
    double squares;
};

double plain_dot(const struct plain_grid *grid, const double *a, const double *b);
void plain_dot_then_axpy(struct plain_grid *grid);
void plain_iteration(struct plain_grid *grid); /* of conjugate gradients */

/* other = the mean of p's four neighbours, with 0 beyond the edges; and then they swap. */
void plain_stencil(struct plain_grid *grid);

/* Rank 0 sends so many doubles to rank 1, which sends them back. */
void plain_there_and_back(double *values, int count);

#endif
