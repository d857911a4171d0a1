/* The monotonic clock, and waits that end by it. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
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

/* Waits that end at a time of clock_now at the latest. They say whether they ended before. Up to
 * glibc 2.29 they go by the time of day, so setting that back prolongs them. */
#ifdef HAVE_PTHREAD_COND_CLOCKWAIT
static inline bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double time) {
    const struct timespec moment = clock_moment(time);
    return !pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &moment);
}

static inline bool take_until(sem_t *semaphore, double time) {
    const struct timespec moment = clock_moment(time);
    return !sem_clockwait(semaphore, CLOCK_MONOTONIC, &moment);
}
#else
static inline struct timespec as_time_of_day(double time) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return clock_moment(time - clock_now() + (double)now.tv_sec + 1e-9 * (double)now.tv_nsec);
}

static inline bool wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, double time) {
    const struct timespec moment = as_time_of_day(time);
    return !pthread_cond_timedwait(condition, lock, &moment);
}

static inline bool take_until(sem_t *semaphore, double time) {
    const struct timespec moment = as_time_of_day(time);
    return !sem_timedwait(semaphore, &moment);
}
#endif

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
