#include "array/distribution.h"

#include "codelets/common/kernel.h"
#include "net/cluster.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Below these, a further rank or GPU costs more than it saves. */
enum { LEAST_BYTES_FOR_RANKS = 64 << 10, LEAST_BYTES_FOR_A_GPU = 32 << 20 };

struct distribution *distribution_new(struct operation *operation, pld_spread kind, int64_t lines,
                                      int count) {
    struct distribution *distribution = operation_needs(
        operation, malloc(sizeof *distribution + (size_t)count * sizeof *distribution->shares));
    if (distribution) *distribution = (struct distribution){.kind = kind, .lines = lines};
    return distribution;
}

struct distribution *distribution_on(struct operation *operation, pld_spread kind, int64_t lines,
                                     const struct device *device) {
    struct distribution *distribution = distribution_new(operation, kind, lines, 1);
    if (distribution) distribution->shares[distribution->count++] = (struct share){device, 0};
    return distribution;
}

struct distribution *distribution_clone(struct operation *operation,
                                        const struct distribution *model) {
    struct distribution *distribution =
        distribution_new(operation, model->kind, model->lines, model->count);
    if (distribution)
        memcpy(distribution, model, sizeof *model + (size_t)model->count * sizeof *model->shares);
    if (distribution) distribution->hash = 0;
    return distribution;
}

void distribution_deal(struct distribution *distribution, const int64_t tile[2],
                       const int64_t grid[2], int line_axis) {
    distribution->kind = PLD_BLOCK_CYCLIC;
    distribution->count = (int)(grid[0] * grid[1]);
    for (int axis = 0; axis < 2; axis++) {
        const int stored = axis != line_axis;
        distribution->tile[stored] = least_of(tile[axis], INT64_MAX / 4);
        distribution->grid[stored] = grid[axis];
        distribution->steps[stored] = axis == 0 ? grid[1] : 1;
    }
}

int64_t squarest_grid(int64_t places) {
    int64_t rows = (int64_t)sqrt((double)places);
    while (places % rows) rows--;
    return rows;
}

/* The line that has this fraction of the array before it. */
static int64_t line_at(long double fraction, int64_t lines, const int64_t *row_starts) {
    if (!row_starts || !row_starts[lines]) return llroundl(fraction * lines);
    const long double entries = fraction * row_starts[lines];
    int64_t low = 0, high = lines;
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        *(row_starts[middle] < entries ? &low : &high) = middle;
    }
    return entries - row_starts[low] <= row_starts[high] - entries ? low : high;
}

/* Each rank's GPUs, then its host memories. The two cursors start at the two kinds. */
static const struct device *next_in_rank_order(int *gpu, int *host) {
    const bool is_gpu =
        *gpu < devices_gpu_count() && device_at(*gpu)->info.rank <= device_at(*host)->info.rank;
    return device_at(is_gpu ? (*gpu)++ : (*host)++);
}

static void put_fastest_first(struct distribution *copy) {
    for (int i = 1; i < copy->count; i++) {
        const struct share share = copy->shares[i];
        if (share.device->speed <= copy->shares[0].device->speed) continue;
        copy->shares[i] = copy->shares[0];
        copy->shares[0] = share;
    }
}

struct distribution *distribution_by(struct operation *operation, pld_spread kind, int64_t lines,
                                     struct weighting weighting) {
    struct distribution *distribution = distribution_new(operation, kind, lines, devices_count());
    if (!distribution) return NULL;
    long double total = 0, before = 0;
    for (int i = 0; i < devices_count(); i++)
        total += weighting.weight(device_at(i), weighting.context);
    for (int gpu = 0, host = devices_gpu_count(); host < devices_count();) {
        const struct device *device = next_in_rank_order(&gpu, &host);
        const double weight = weighting.weight(device, weighting.context);
        if (weight <= 0) continue;
        const int64_t first =
            kind == PLD_COPY ? 0 : line_at(before / total, lines, weighting.row_starts);
        distribution->shares[distribution->count++] = (struct share){device, first};
        before += weight;
    }
    if (kind == PLD_COPY) put_fastest_first(distribution);
    return distribution;
}

double weight_by_speed(const struct device *device, const void *context) {
    const struct allowance *allowance = context;
    const bool is_beyond = allowance->gpu_count && device->index >= allowance->gpu_count;
    return place_allows(allowance, device) && !is_beyond ? device->speed : 0;
}

double weight_from_table(const struct device *device, const void *weights) {
    return ((const double *)weights)[device->index];
}

/* A rank that may use a GPU leaves its CPUs out: they would add little, and be the last to finish.
 */
static double automatic_weight(const struct device *device, const void *context) {
    const struct allowance *allowance = context;
    for (int i = 0; !device->info.is_gpu && allowance->gpus && i < devices_gpu_count(); i++)
        if (device_at(i)->info.rank == device->info.rank) return 0;
    return weight_by_speed(device, allowance);
}

struct distribution *distribution_automatic(struct operation *operation,
                                            const struct allowance *allowance, int64_t lines,
                                            int64_t bytes, const int64_t *row_starts) {
    struct allowance over = *allowance;
    const struct device *one = NULL;
    bool is_split = over.gpu_count > 1;
    if (in_cluster()) {
        is_split = is_split || bytes >= LEAST_BYTES_FOR_RANKS || bytes > devices_tile_bytes();
        one = over.only ? over.only : over.cpus ? device_host_of(0) : device_at(0);
    } else if (over.gpus && !over.only && !over.gpu_count) {
        over.gpu_count = (int)least_of(devices_gpu_count(), bytes / LEAST_BYTES_FOR_A_GPU);
        is_split = over.gpu_count > 1;
    }
    if (!is_split) return distribution_on(operation, PLD_AUTOMATIC, lines, one);
    return distribution_by(operation, PLD_AUTOMATIC, lines,
                           (struct weighting){automatic_weight, &over, row_starts});
}
