/* Streams batches of samples from the caller's memory through the best device, and labels the
 * stages for a trace. Try: pleiad trace -- examples/profile 32 */
#include <pleiad.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 12 };

/* Sorts a batch in place, and centres it on its mean. */
static void process(pld_array batch, pld_array mean) {
    pld_trace_begin("order");
    pld_sort(batch, PLD_ASCENDING);
    pld_trace_end();

    pld_trace_begin("centre");
    pld_reduce(mean, PLD_SUM, PLD_ALL, batch);
    pld_divide(mean, mean, pld_int(pld_size(batch)));
    pld_subtract(batch, batch, mean);
    pld_trace_end();
}

static pld_status process_all(double *samples, int64_t length) {
    pld_use(pld_on_device(pld_best_device()));
    pld_status status = PLD_OK;
    for (int i = 0; i < BATCHES && status == PLD_OK; i++) {
        char label[32];
        snprintf(label, sizeof label, "batch %d", i);
        pld_trace_begin(label);
        pld_array batch = pld_wrap_vector(PLD_F64, length, samples + i * length);
        pld_array mean = pld_scalar(PLD_F64);
        process(batch, mean);
        pld_free(mean);
        pld_future home = pld_free(batch);
        pld_trace_end();
        /* CUDA loads a kernel at its first launch, and for that waits for the copies under way. */
        if (i == 0) status = pld_wait(home);
    }
    return status == PLD_OK ? pld_sync() : status;
}

int main(int count, char **words) {
    const long mebibytes = count > 1 ? strtol(words[1], NULL, 10) : 1;
    if (count > 2 || mebibytes < 1 || mebibytes > 1 << 20) {
        fprintf(stderr, "usage: %s [MEBIBYTES_IN_A_BATCH]\n", words[0]);
        return 2;
    }
    const int64_t length = (int64_t)mebibytes << 17;
    double *samples =
        pld_init(NULL) == PLD_OK ? pld_host_alloc(BATCHES * sizeof(double) * length) : NULL;
    /* An odd factor shuffles the numbers below a power of 2. */
    for (int64_t i = 0; samples && i < BATCHES * length; i++)
        samples[i] = (double)(i * 77777 % (1 << 17));
    const bool done = samples && process_all(samples, length) == PLD_OK;
    if (!done) fprintf(stderr, "%s\n", pld_error());

    bool right = done;
    for (int64_t i = 0; right && i < BATCHES * length; i++) {
        const int64_t place = i % length / mebibytes;
        right = samples[i] == (double)place - 65535.5;
    }
    if (done) printf("%d batches of %ld MiB: %s\n", BATCHES, mebibytes, right ? "right" : "WRONG");
    pld_host_free(samples);
    return pld_shutdown() != PLD_OK || !right;
}
