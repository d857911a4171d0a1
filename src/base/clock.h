#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <time.h>

static inline double clock_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline struct timespec clock_moment(double seconds) {
    const time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

/* Waking a sleeping thread takes tens of microseconds, so threads poll for this long first. They do
 * not yield meanwhile, which on a busy machine would cost a whole time slice; except in a cluster,
 * where what they wait for may need their core. */
#define POLL_SECONDS 100e-6

/* In a loop that polls, this leaves more of the core to its other hardware thread. */
static inline void spin_gently(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* A GPU's worker, and a caller on a machine with a GPU, poll for longer. Most of a GPU's tasks, and
 * the pauses of a control loop, are shorter than this, and long enough for a sleeper to go deep. */
#define GPU_POLL_SECONDS 2e-3

#endif
