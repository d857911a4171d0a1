/* ranks.h and wire.h in a build without MPI. With one rank, nothing is ever sent. */
#include "net/ranks.h"

#include "base/error.h"
#include "net/wire.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

pld_status ranks_join(const void *communicator) {
    return error_set(PLD_E_CONFIG,
                     "pld_init: cluster (PLEIAD_CLUSTER) is 1, but Pleiad was built without MPI");
}

void ranks_leave(void) {}
void ranks_abandon(void) {}
int ranks_own(void) { return 0; }
int ranks_count(void) { return 1; }
bool ranks_all(bool condition) { return condition; }
bool ranks_are_world(void) { return true; }
bool ranks_take_gpu_memory(void) { return false; }
void ranks_use_gpu_context(bool (*enter)(void), void (*leave)(bool entered)) {}
void ranks_gather(void *all, const void *data, size_t bytes) { memcpy(all, data, bytes); }

int ranks_gather_nearby(void *all, const void *data, size_t bytes, int *index) {
    ranks_gather(all, data, bytes);
    *index = 0;
    return 1;
}

void ranks_find_greatest(uint64_t words[RANKS_WORDS], void (*meanwhile)(void *), void *argument) {}
void ranks_exchange(void *in, const int64_t *in_starts, const void *out,
                    const int64_t *out_starts) {}
bool ranks_all_stand_still(int64_t progress) { return true; }
void ranks_send_to_all(void *data, size_t bytes, int from) {}
struct traffic ranks_traffic(bool is_sent) {
    return (struct traffic){0};
}

bool wire_start(bool by_starpu) { return true; }
void wire_stop(void) {}
void wire_send(struct letter *letter, const char *bytes) {}
void wire_receive(struct letter *letter) {}
void wire_call(struct letter *letter) {}
bool wire_encloses(int64_t bytes) { return true; }
bool wire_receive_within(struct letter *letter, double seconds) { return false; }
int64_t wire_tag(int from, int to, int64_t number) { return 0; }

// NOLINTEND(misc-unused-parameters)
