#include "codelets/select/join.h"

#include "codelets/copy/copy.h"

static pld_tile slice_of(const pld_tile *vector, int64_t from, int64_t count) {
    pld_tile slice = *vector;
    slice.data = (char *)slice.data + from * (int64_t)type_size(slice.type);
    slice.rows = count;
    return slice;
}

pld_status join_parts(const pld_tile *out, const pld_tile *parts, struct join_argument argument,
                      void *stream) {
    pld_status status = PLD_OK;
    int64_t start = -argument.skipped; /* of a part, in the output */
    for (int64_t i = 0; i < argument.parts && !status; start += parts[i++].rows) {
        const int64_t first = most_of(start, 0), end = least_of(start + parts[i].rows, out->rows);
        if (first >= end) continue;
        const pld_tile tiles[2 + TILE_EXTRAS] = {slice_of(out, first, end - first),
                                                 slice_of(&parts[i], first - start, end - first)};
        status = stream ? copy_kernel.cuda(tiles, NULL, stream) : copy_kernel.cpu(tiles, NULL);
    }
    return status;
}

static pld_status join_on(const pld_tile *tiles, const void *argument, void *stream) {
    return join_parts(&tiles[JOIN_OUT], &tiles[JOIN_PARTS], *(const struct join_argument *)argument,
                      stream);
}

static pld_status join_cpu(const pld_tile *tiles, const void *argument) {
    return join_on(tiles, argument, NULL);
}

const struct kernel join_kernel = {.name = "join", .cpu = join_cpu, .cuda = IF_CUDA(join_on)};
