#include "cli/launch.h"

#include <pleiad.h>

enum { BATCH_WORDS = 1 << 20 };

/* The offers are joined in rank order, so the lowest rank's is at the front. */
static pld_status share_batch(void *data, size_t bytes, bool offers) {
    static int32_t words[BATCH_WORDS];
    int64_t count = (int64_t)((bytes + sizeof *words - 1) / sizeof *words);
    if (offers) memcpy(words, data, bytes);
    pld_array joined = pld_vector_from_local(PLD_I32, offers ? count : 0, words);
    pld_status status = pld_check(joined);
    if (status != PLD_OK) return status;
    if (pld_size(joined) > 0) {
        status = pld_read(words, count * sizeof *words, pld_slice(joined, 0, count));
        if (status == PLD_OK) memcpy(data, words, bytes);
    }
    pld_free(joined);
    return status;
}

pld_status launch_share(void *data, size_t bytes, bool offers) {
    const size_t batch = BATCH_WORDS * sizeof(int32_t);
    pld_place asked = pld_use(pld_cpus(0));
    pld_status status = PLD_OK;
    for (size_t at = 0; at < bytes && status == PLD_OK; at += batch)
        status = share_batch((char *)data + at, bytes - at < batch ? bytes - at : batch, offers);
    pld_use(asked);
    return status;
}

static bool agree(bool done, io_report *report) {
    return io_succeeded(launch_share(report, sizeof *report, !done), report) &&
           report->status == PLD_OK;
}

static bool broadcast(void *data, size_t bytes, io_report *report) {
    return io_succeeded(launch_share(data, bytes, pld_rank() == 0), report);
}

const peers command_peers = {agree, broadcast};
