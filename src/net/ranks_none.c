/* ranks.h in a build without MPI. With one rank, nothing is ever sent. */
#include "net/ranks.h"

#include "base/error.h"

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
void ranks_gather(void *all, const void *data, size_t bytes) { memcpy(all, data, bytes); }

int ranks_gather_nearby(void *all, const void *data, size_t bytes, int *index) {
    ranks_gather(all, data, bytes);
    *index = 0;
    return 1;
}

void ranks_gather_while(void *all, const void *data, size_t bytes, void (*meanwhile)(void *),
                        void *argument) {
    ranks_gather(all, data, bytes);
}

bool ranks_all_stand_still(int64_t progress) { return true; }
void ranks_send_to_all(void *data, size_t bytes, int from) {}
bool wire_start(void) { return true; }
void wire_stop(void) {}
void wire_post(struct request request) {}

// NOLINTEND(misc-unused-parameters)
