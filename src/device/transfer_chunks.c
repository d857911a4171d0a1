/* Cutting a transfer into chunks, for several threads. */
#include "codelets/common/kernel.h"
#include "device/transfer.h"

#include <string.h>

int64_t transfer_chunk_count(const struct transfer *transfer, int64_t bytes) {
    if (transfer->width > bytes) return transfer->lines * divide_up(transfer->width, bytes);
    return divide_up(transfer->lines, bytes / transfer->width);
}

struct transfer transfer_chunk(const struct transfer *transfer, int64_t bytes, int64_t index) {
    struct transfer chunk = *transfer;
    const int64_t per_line = divide_up(transfer->width, bytes);
    const int64_t lines = most_of(1, bytes / transfer->width);
    const int64_t line = index / per_line * lines, within = index % per_line * bytes;
    chunk.to += line * transfer->to_pitch + within;
    chunk.from += line * transfer->from_pitch + within;
    chunk.width = least_of(bytes, transfer->width - within);
    chunk.lines = least_of(lines, transfer->lines - line);
    return chunk;
}

void transfer_on_host(const struct transfer *transfer) {
    for (int64_t i = 0; i < transfer->lines; i++)
        memcpy(transfer->to + i * transfer->to_pitch, transfer->from + i * transfer->from_pitch,
               (size_t)transfer->width);
}
