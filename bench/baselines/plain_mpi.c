#include "bench/baselines/plain_mpi.h"

#include <mpi.h>

static double total(double own) {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return own;
}

double plain_dot(const struct plain_grid *grid, const double *a, const double *b) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < grid->length; i++) sum += a[i] * b[i];
    return total(sum);
}

static void axpy(const struct plain_grid *grid, double *y, double factor, const double *x) {
#pragma omp simd
    for (int i = 0; i < grid->length; i++) y[i] += factor * x[i];
}

void plain_dot_then_axpy(struct plain_grid *grid) {
    axpy(grid, grid->x, plain_dot(grid, grid->r, grid->r), grid->r);
}

static void exchange_halos(const struct plain_grid *grid, double *own) {
    int rank, count;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    const int up = rank ? rank - 1 : MPI_PROC_NULL,
              down = rank + 1 < count ? rank + 1 : MPI_PROC_NULL;
    const int side = grid->side;
    double *end = own + grid->length;
    MPI_Sendrecv(own, side, MPI_DOUBLE, up, 0, end, side, MPI_DOUBLE, down, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(end - side, side, MPI_DOUBLE, down, 0, own - side, side, MPI_DOUBLE, up, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void plain_iteration(struct plain_grid *grid) {
    double *p = grid->p, *r = grid->r;
    exchange_halos(grid, p);
    for (int i = 0; i < grid->length; i++) {
        double sum = 0;
        for (int64_t at = grid->starts[i]; at < grid->starts[i + 1]; at++) {
            sum += grid->values[at] * p[grid->columns[at]];
            __asm__(""); /* keeps it scalar, which is quicker for such short rows */
        }
        grid->q[i] = sum;
    }
    const double step = grid->squares / plain_dot(grid, p, grid->q), before = grid->squares;
    axpy(grid, grid->x, step, p);
    axpy(grid, r, -step, grid->q);
    grid->squares = plain_dot(grid, r, r);
    const double turn = grid->squares / before;
#pragma omp simd
    for (int i = 0; i < grid->length; i++) p[i] = r[i] + turn * p[i];
}

void plain_stencil(struct plain_grid *grid) {
    const int side = grid->side, last = side - 1;
    exchange_halos(grid, grid->p);
    for (int at = 0; at < grid->length; at += side) {
        const double *row = grid->p + at;
        double *out = grid->other + at;
        out[0] = 0.25 * (row[-side] + row[side] + row[1]);
#pragma omp simd
        for (int j = 1; j < last; j++)
            out[j] = 0.25 * (row[j - side] + row[j + side] + row[j - 1] + row[j + 1]);
        out[last] = 0.25 * (row[last - side] + row[last + side] + row[last - 1]);
    }
    double *next = grid->other;
    grid->other = grid->p, grid->p = next;
}

void plain_there_and_back(double *values, int count) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) MPI_Send(values, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(values, count, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(values, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
}
