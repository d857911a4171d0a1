#ifndef TESTS_SUPPORT_MEMORY_USE_H
#define TESTS_SUPPORT_MEMORY_USE_H

#include <check.h>
#include <malloc.h>
#include <stdint.h>
#include <sys/resource.h>

/* The most that this process has had resident so far. */
static inline int64_t peak_bytes(void) {
    struct rusage usage;
    ck_assert(getrusage(RUSAGE_SELF, &usage) == 0);
    return (int64_t)usage.ru_maxrss << 10;
}

/* What malloc has handed out and not got back. */
static inline int64_t allocated_bytes(void) {
#if __GLIBC_PREREQ(2, 33)
    return (int64_t)mallinfo2().uordblks;
#else
    return (unsigned)mallinfo().uordblks;
#endif
}

#endif
