#include "tests/reference/operation.h"

static const struct operation *operation(int index) {
    (void)index;
    return NULL;
}

const struct family scan_family = {.operation = operation};
