#include "tests/reference/operation.h"

static const struct operation *operation(int index) {
    (void)index;
    return NULL;
}

const struct family stencil_family = {.operation = operation};
