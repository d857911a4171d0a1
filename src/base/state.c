#include "base/state.h"

#include "base/float_state.h"
#include "base/pause.h"

#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct float_state holders_floats;
static atomic_bool running;

bool runtime_is_running(void) { return running; }
void runtime_set_running(bool is_running) { running = is_running; }

void runtime_lock(void) {
    pause_end_for_caller();
    pthread_mutex_lock(&lock);
    holders_floats = float_state_enter();
}

void runtime_unlock(void) {
    float_state_leave(holders_floats);
    pthread_mutex_unlock(&lock);
}

void runtime_abandon(void) {
    running = false;
    pthread_mutex_init(&lock, NULL);
}
