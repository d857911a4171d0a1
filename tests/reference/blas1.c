#include "tests/reference/operation.h"

static const struct operation *operation(int index) {
    (void)index;
    return NULL;
}

const struct family blas1_family = {.operation = operation};
