/* Sorting one contiguous run in place. */
#ifndef CODELETS_SORT_H
#define CODELETS_SORT_H

#include "codelets/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { SORT_KEYS, SORT_OPERANDS }; /* read and written: one column, with a row stride of 1 */

struct sort_argument {
    bool descending;
};

extern const struct kernel sort_kernel;

#ifdef __cplusplus
}
#endif

#endif
