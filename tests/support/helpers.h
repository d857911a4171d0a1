/* Ramps, counters, peers and gates, for any suite. The vectors are PLD_F64. */
#ifndef TESTS_SUPPORT_HELPERS_H
#define TESTS_SUPPORT_HELPERS_H

#include "tests/support/suites.h"

/* The settings in which there are several peers, and a tile for each. */
#define WITH_PEERS "three-memories gpus ranks gpu-ranks"
enum { MOST_PEERS = 16 };

#define FAILS(future, status, text) (EXPECT_STATUS(pld_wait(future), status), EXPECT_MESSAGE(text))
#define REFUSED(future, text) FAILS(future, PLD_E_ARGUMENT, text)
#define INVALID(array, text) (EXPECT_STATUS(pld_check(array), PLD_E_ARGUMENT), EXPECT_MESSAGE(text))

/* A vector whose element i is i, and a check that it is first + step * i. */
pld_array ramp(int64_t length);
#define EXPECT_RAMP(vector, first, step) expect_ramp_at(__FILE__, __LINE__, vector, first, step)
void expect_ramp_at(const char *file, int line, pld_array vector, double first, double step);

double value_of(pld_array scalar);

/* What the counters of all ranks together have gained since the last call. */
pld_counters counted(void);

/* How many of StarPU's tasks this rank has run, and how many kernels were in them. */
int64_t own_tasks(void);
int64_t own_kernels(void);

/* The devices that tests of movement spread arrays over: the first of each rank; in one process,
 * the GPUs if there are several, and else every device. */
int peer_count(void);
int peer_at(int index);

/* Syncs, and returns the bytes that have gone between peers since the counters were last read. In
 * one process, a detour through another memory counts twice. */
int64_t bytes_moved(void);

/* pld_distribute, with a weight for each peer; NULL gives them equal ones. */
pld_future spread_over_peers(pld_array array, pld_distribution distribution, const double *weights);
#define IN_BLOCKS(array, weights) \
    DONE(spread_over_peers(array, (pld_distribution){.kind = PLD_BLOCK}, weights))
#define ON_DEVICE(array, index) \
    DONE(pld_distribute(array, &(pld_distribution){.kind = PLD_SINGLE, .device = (index)}))

struct range {
    int64_t from, to;
};
struct range owned_by(pld_array array, int device);
pld_device device_info(int device);

/* Work on `array` cannot start until the gate is opened. */
struct gate {
    pld_array array;
    double values[4];
};
void close_gate(struct gate *gate);
pld_future behind(const struct gate *gate);
void open_gate(struct gate *gate);

#endif
