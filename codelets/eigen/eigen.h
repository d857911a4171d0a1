/* Eigenvalues of a symmetric tridiagonal matrix. One task turns the matrix into a plan, and any
 * number of tasks, on any devices, then find ranges of eigenvalues from that plan. */
#ifndef CODELETS_EIGEN_EIGEN_H
#define CODELETS_EIGEN_EIGEN_H

#include "codelets/common/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

struct eigen_argument {
    int64_t order;
    int64_t first;    /* of the selected eigenvalues, the one that output 0 receives */
    double tolerance; /* absolute; 0: as exact as the type allows */
    bool between;     /* selects those in (low, high], rather than all */
    double low, high;
    bool stays_scaled; /* gives the eigenvalues in the plan's own unit, where none overflows */
};

/* The plan is a contiguous PLD_F64 vector of this length, the same on every kind of device. */
int64_t eigen_plan_length(int64_t order);

/* Writes the plan, and the number of selected eigenvalues into an integer scalar, which is empty
 * unless `between`. The two inputs are vectors of any stride. Reports NaN or inf in them. */
enum { PLAN_OUT, PLAN_COUNT, PLAN_DIAGONAL, PLAN_OFF_DIAGONAL, PLAN_OPERANDS };
extern const struct kernel eigen_plan_kernel;

/* Element i of the output, a vector of any stride, receives selected eigenvalue first + first_row
 * + i, or stays as it is if there is none. */
enum { BISECT_OUT, BISECT_PLAN, BISECT_OPERANDS };
extern const struct kernel eigen_bisect_kernel;

/* The output has whole columns, of any strides. Each gets the eigenvector for one of the estimates,
 * which bisection gave as PLD_F64 with `stays_scaled`. The last two are what the plan was made of.
 */
enum {
    VECTORS_OUT,
    VECTORS_ESTIMATES,
    VECTORS_PLAN,
    VECTORS_DIAGONAL,
    VECTORS_OFF_DIAGONAL,
    VECTORS_OPERANDS
};
extern const struct kernel eigen_vectors_kernel;

#ifdef __cplusplus
}
#endif

#endif
