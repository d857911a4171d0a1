#include "tests/support/helpers.h"

#include "device/counters.h"
#include "tests/support/ranks.h"

#include <stdlib.h>

pld_array ramp(int64_t length) {
    const pld_array vector = pld_vector(PLD_F64, length);
    DONE(pld_copy(vector, pld_index(0)));
    return vector;
}

void expect_ramp_at(const char *file, int line, pld_array vector, double first, double step) {
    const int64_t length = pld_size(vector);
    double *values = allocate(length, sizeof *values);
    expect_status_at(file, line, "pld_read",
                     pld_read(values, (size_t)length * sizeof *values, vector), PLD_OK);
    for (int64_t i = 0; i < length; i++)
        if (values[i] != first + step * (double)i)
            fail_at(file, line, "element %lld is %g, not %g", (long long)i, values[i],
                    first + step * (double)i);
    free(values);
}

double value_of(pld_array scalar) {
    double value = 0;
    OK(pld_read_real(&value, scalar));
    return value;
}

pld_counters counted(void) {
    static pld_counters before;
    pld_counters now;
    OK(pld_get_counters(&now));
    const pld_counters gain = {
        .cpu_tasks = sum_over_ranks(now.cpu_tasks - before.cpu_tasks),
        .gpu_tasks = sum_over_ranks(now.gpu_tasks - before.gpu_tasks),
        .bytes_to_gpus = sum_over_ranks(now.bytes_to_gpus - before.bytes_to_gpus),
        .bytes_from_gpus = sum_over_ranks(now.bytes_from_gpus - before.bytes_from_gpus),
        .bytes_between_devices =
            sum_over_ranks(now.bytes_between_devices - before.bytes_between_devices),
        .bytes_sent_to_ranks =
            sum_over_ranks(now.bytes_sent_to_ranks - before.bytes_sent_to_ranks)};
    before = now;
    return gain;
}

int64_t own_kernels(void) { return counter_value(COUNT_KERNELS); }

int64_t own_tasks(void) {
    pld_counters now;
    OK(pld_get_counters(&now));
    return now.cpu_tasks + now.gpu_tasks;
}

pld_device device_info(int device) {
    pld_device info;
    OK(pld_get_device(&info, device));
    return info;
}

int peer_count(void) {
    if (pld_rank_count() > 1) return pld_rank_count();
    return pld_gpu_count() > 1 ? pld_gpu_count() : pld_device_count();
}

int peer_at(int index) {
    if (pld_rank_count() == 1) return index;
    int device = 0;
    while (device_info(device).rank != index) device++;
    return device;
}

int64_t bytes_moved(void) {
    OK(pld_sync());
    const pld_counters gain = counted();
    if (pld_rank_count() > 1) return gain.bytes_sent_to_ranks;
    return gain.bytes_to_gpus + gain.bytes_from_gpus + gain.bytes_between_devices;
}

pld_future spread_over_peers(pld_array array, pld_distribution distribution,
                             const double *weights) {
    EXPECT(peer_count() <= MOST_PEERS);
    double *all = allocate(pld_device_count(), sizeof *all);
    for (int i = 0; i < peer_count(); i++) all[peer_at(i)] = weights ? weights[i] : 1;
    distribution.weights = all;
    const pld_future future = pld_distribute(array, &distribution);
    free(all);
    return future;
}

struct range owned_by(pld_array array, int device) {
    struct range range;
    OK(pld_owned_range(&range.from, &range.to, array, device));
    return range;
}

void close_gate(struct gate *gate) {
    *gate = (struct gate){0};
    gate->array = pld_wrap_vector(PLD_F64, COUNT(gate->values), gate->values);
    OK(pld_acquire(gate->array, PLD_READ_WRITE));
}

pld_future behind(const struct gate *gate) { return pld_add(gate->array, gate->array, pld_int(1)); }

void open_gate(struct gate *gate) {
    OK(pld_release(gate->array));
    DONE(pld_free(gate->array));
}
