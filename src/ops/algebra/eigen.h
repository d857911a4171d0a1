/* pld_eigen_options, as the first options of an operation value. */
#ifndef OPS_ALGEBRA_EIGEN_H
#define OPS_ALGEBRA_EIGEN_H

#include "call/perform.h"

#include <pleiad/eigen.h>

enum { EIGEN_RESERVED_IS_SET, EIGEN_FIRST, EIGEN_TOLERANCE, EIGEN_OPTIONS };

pld_future eigen_perform(struct operation_value value, const pld_eigen_options *options);

/* Also that there are enough eigenvalues to fill `values`, unless that is NULL. */
void eigen_check_options(struct call *call, const struct operation_value *value, const char *name,
                         const struct view *values, int64_t order);

#endif
