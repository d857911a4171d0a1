#include "tests/reference/operation.h"

static const struct operation *operation(int index) {
    (void)index;
    return NULL;
}

const struct family map_reduce_family = {.operation = operation};
