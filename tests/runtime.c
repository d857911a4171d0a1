#include "tests/runtime.h"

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
        .cpu_tasks = now.cpu_tasks - before.cpu_tasks,
        .gpu_tasks = now.gpu_tasks - before.gpu_tasks,
        .bytes_to_gpus = now.bytes_to_gpus - before.bytes_to_gpus,
        .bytes_from_gpus = now.bytes_from_gpus - before.bytes_from_gpus,
        .bytes_between_devices = now.bytes_between_devices - before.bytes_between_devices,
        .bytes_sent_to_ranks = now.bytes_sent_to_ranks - before.bytes_sent_to_ranks};
    before = now;
    return gain;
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
