/* On the CPUs, each row is one thread's. */
#include "codelets/sort/sort_rows.h"

#include "codelets/common/simd.h"
#include "codelets/sort/sort_network.h"
#include "codelets/sort/sort_parts.h"

#include <omp.h>

/* ---- Sorting. A thread's scratch has the keys, their positions, and the sort's spare room. */

static int64_t room_for(const pld_tile *tiles) {
    return sort_spare_bytes(tiles[SORT_ROWS_KEYS].columns, sizeof(uint64_t));
}

static bool are_short(const pld_tile *tiles) { return tiles->columns <= NETWORK_LONGEST; }

static int64_t bytes_for_a_thread(const pld_tile *tiles) {
    return are_short(tiles) ? NETWORK_SCRATCH_BYTES : 4 * room_for(tiles);
}

static size_t sort_rows_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)argument;
    return (size_t)(bytes_for_a_thread(tiles) * threads);
}

static void sort_row(struct rows out, struct rows in, const struct sort_rows_argument *how,
                     int64_t row, char *scratch, int64_t room) {
    const size_t size = type_size(in.type), out_size = type_size(out.type);
    char *first_out = (char *)out.data + rows_offset(&out, row, 0) * (int64_t)out_size;
    const bool is_in_output = !how->gives_positions && out.stride == 1;
    void *keys = is_in_output ? first_out : scratch;
    int32_t *positions = (int32_t *)(scratch + room);
    for (int64_t i = 0; i < in.length && !(is_in_output && in.data == out.data); i++)
        store_word(keys, i, size, load_word(in.data, rows_offset(&in, row, i), size));
    for (int32_t i = 0; i < in.length && how->gives_positions; i++) positions[i] = i;

    const pld_tile run[SORT_OPERANDS] = {
        {keys, in.type, .rows = in.length},
        {positions, PLD_I32, .rows = how->gives_positions ? in.length : 0}};
    sort_alone(run, how->descending, scratch + 2 * room);
    for (int64_t i = 0; i < in.length && !is_in_output; i++)
        store_word(first_out, i * out.stride, out_size,
                   how->gives_positions ? (uint64_t)positions[i] : load_word(keys, i, size));
}

static pld_status sort_rows_cpu(const pld_tile *tiles, const void *argument) {
    const struct rows in = rows_of_tile(&tiles[SORT_ROWS_KEYS]),
                      out = rows_of_tile(&tiles[SORT_ROWS_OUT]);
    if (!in.data || !out.data) return PLD_OK;
    char *all_scratch = tiles[SORT_ROWS_OPERANDS + TILE_SCRATCH].data;
    const int64_t together = are_short(tiles) ? network_rows(in.type) : 1;
#pragma omp parallel for schedule(guided)
    for (int64_t row = 0; row < in.count; row += together) {
        char *scratch = all_scratch + bytes_for_a_thread(tiles) * omp_get_thread_num();
        if (are_short(tiles))
            network_sort(&out, &in, argument, row, scratch);
        else
            sort_row(out, in, argument, row, scratch, room_for(tiles));
    }
    return PLD_OK;
}

const struct kernel sort_rows_kernel = {.name = "the sort of rows",
                                        .cpu = sort_rows_cpu,
                                        .cuda = IF_CUDA(sort_rows_cuda),
                                        .cpu_scratch = sort_rows_scratch,
                                        .is_recordable = true};

/* ---- Groups */

SIMD_BODY uint64_t least_key(const void *keys, int64_t count, int64_t stride, pld_type type,
                             bool descending) {
    const enum type_class kind = type_class_of(type);
    uint32_t narrow = UINT32_MAX;
    uint64_t wide = UINT64_MAX;
    if (type_size(type) == 4) {
        for (int64_t i = 0; i < count; i++) {
            const uint32_t key =
                sort_key_32(((const uint32_t *)keys)[i * stride], kind, descending);
            narrow = key < narrow ? key : narrow;
        }
        return narrow;
    }
    for (int64_t i = 0; i < count; i++) {
        const uint64_t key = sort_key_64(((const uint64_t *)keys)[i * stride], kind, descending);
        wide = key < wide ? key : wide;
    }
    return wide;
}

SIMD_BODY void lead_body(const struct rows *out, const struct rows *in,
                         const struct groups_argument *how, int64_t row, int64_t group) {
    const size_t size = type_size(in->type);
    const int64_t first = group << how->group_bits;
    const int64_t count = least_of((int64_t)1 << how->group_bits, in->length - first);
    const char *keys = (const char *)in->data + rows_offset(in, row, first) * (int64_t)size;
    const uint64_t key = in->stride == 1
                             ? least_key(keys, count, 1, in->type, how->descending)
                             : least_key(keys, count, in->stride, in->type, how->descending);
    store_word(out->data, rows_offset(out, row, group), size,
               sort_bits_of(key, in->type, how->descending));
}
SIMD_FUNCTION(lead, lead_body,
              (const struct rows *out, const struct rows *in, const struct groups_argument *how,
               int64_t row, int64_t group),
              (out, in, how, row, group))

static pld_status group_leaders_cpu(const pld_tile *tiles, const void *argument) {
    const struct rows out = rows_of_tile(&tiles[SORT_ROWS_OUT]),
                      in = rows_of_tile(&tiles[SORT_ROWS_KEYS]);
#pragma omp parallel for collapse(2)
    for (int64_t row = 0; row < out.count; row++)
        for (int64_t group = 0; group < out.length; group++) lead(&out, &in, argument, row, group);
    return PLD_OK;
}

const struct kernel group_leaders_kernel = {.name = "the search of groups",
                                            .cpu = group_leaders_cpu,
                                            .cuda = IF_CUDA(group_leaders_cuda),
                                            .is_recordable = true};

static pld_status pick_cpu(const pld_tile *tiles, const void *argument) {
    const struct picking picking = picking_of(tiles, argument);
#pragma omp parallel for collapse(2)
    for (int64_t row = 0; row < tiles->rows; row++)
        for (int64_t at = 0; at < tiles->columns; at++) pick_one(&picking, row, at);
    return PLD_OK;
}

const struct kernel pick_kernel = {
    .name = "the picking", .cpu = pick_cpu, .cuda = IF_CUDA(pick_cuda), .is_recordable = true};
