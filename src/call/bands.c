#include "call/bands.h"

#include <stdlib.h>

/* The end of the band that starts at `first`, among rows [from, to). */
static int64_t band_end(const int64_t *starts, int64_t from, int64_t to, int64_t first) {
    const int64_t word = sizeof(int64_t),
                  bytes = 2 * word * (starts[to] - starts[from] + to - from);
    const int64_t most = most_of(1, array_tile_limit(bytes) / word);
    int64_t row = first + 1;
    while (row < to && row - first < most && starts[row + 1] - starts[first] <= most) row++;
    return row;
}

/* With no rows there is still one band, so that a reduction has a task to give the identity. */
static struct bands allocate(struct operation *operation, int64_t count,
                             const struct distribution *distribution) {
    const size_t room = (size_t)most_of(count, 1) + 1;
    struct share *shares = operation_needs(operation, calloc(2 * room, sizeof *shares));
    if (!shares) return (struct bands){0};
    shares[0].device = shares[room].device = distribution->shares->device;
    return (struct bands){.rows = shares, .entries = shares + room};
}

static void add(struct bands *bands, const struct device *device, int64_t row, int64_t entry) {
    if (bands->rows) {
        bands->rows[bands->count] = (struct share){device, row};
        bands->entries[bands->count] = (struct share){device, entry};
    }
    bands->count++;
}

static struct bands finish(struct bands bands, int64_t rows, int64_t entries) {
    if (!bands.rows) return (struct bands){0};
    bands.count = most_of(bands.count, 1);
    bands.rows[bands.count].first = rows;
    bands.entries[bands.count].first = entries;
    return bands;
}

static void add_all(struct bands *bands, const struct distribution *distribution,
                    const int64_t *starts) {
    for (int part = 0; part < distribution_parts(distribution); part++) {
        const int64_t from = distribution->shares[part].first,
                      to = distribution_end(distribution, part);
        for (int64_t row = from; row < to; row = band_end(starts, from, to, row))
            add(bands, distribution->shares[part].device, row, starts[row]);
    }
}

struct bands bands_cut(struct operation *operation, const struct distribution *distribution,
                       const int64_t *row_starts) {
    struct bands bands = {0};
    add_all(&bands, distribution, row_starts);
    bands = allocate(operation, bands.count, distribution);
    add_all(&bands, distribution, row_starts);
    return finish(bands, distribution->lines, row_starts[distribution->lines]);
}

struct bands bands_cut_together(struct call *call, const struct distribution *distribution,
                                const int64_t *own_starts, int64_t first_row, int64_t rows,
                                struct tally entries) {
    int64_t own = 0;
    for (int64_t row = 0; row < rows; row = band_end(own_starts, 0, rows, row)) own++;
    const struct tally count = local_tally(call, own);

    /* Each rank lists how many bands it has, and then the first row and entry of each. */
    const int width = 1 + 2 * (int)count.most;
    int64_t *list = call_scratch(call, width, sizeof *list), *next = list;
    if (list) *next++ = own;
    for (int64_t row = 0; list && row < rows; row = band_end(own_starts, 0, rows, row)) {
        *next++ = first_row + row;
        *next++ = entries.before + own_starts[row];
    }
    int64_t *all = local_gather(call, list, width);
    struct bands bands =
        all ? allocate(call->operation, count.total, distribution) : (struct bands){0};
    for (int64_t part = 0; all && part < distribution->count; part++)
        for (int64_t i = 0, at = part * width + 1; i < all[part * width]; i++, at += 2)
            add(&bands, distribution->shares[part].device, all[at], all[at + 1]);
    return finish(bands, distribution->lines, entries.total);
}
