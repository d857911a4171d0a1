/* A task beside each tile copies straight to or from the caller's memory, which StarPU never sees.
 * So only the bytes asked for move, and an array that lives on a GPU costs no host memory. */
#include "patterns/host.h"

#include "array/kept.h"
#include "call/broadcast.h"
#include "call/placement.h"
#include "device/gpu.h"
#include "device/transfer.h"
#include "patterns/map.h"

#include <inttypes.h>

/* From this size on, writing to a GPU costs no more than a copy on the host. */
enum { STRAIGHT_TO_GPU_BYTES = 4 << 20 };

struct host_copy {
    char *memory; /* the caller's, for the whole view */
    int64_t row_stride, column_stride;
    bool by_rows, is_write;
    const struct device *device;
};

static pld_status pass(const pld_tile *tile, const void *argument, void *stream) {
    const struct host_copy *copy = argument;
    const int64_t size = (int64_t)type_size(tile->type);
    char *theirs = copy->memory + size * (tile->first_row * copy->row_stride +
                                          tile->first_column * copy->column_stride);
    const bool by_rows = copy->by_rows;
    const int64_t our_pitch = size * (by_rows ? tile->row_stride : tile->column_stride);
    const int64_t their_pitch = size * (by_rows ? copy->row_stride : copy->column_stride);
    const struct device *ours = copy->device, *host = ours->info.is_gpu ? device_main_host() : ours;
    const int64_t width = size * (by_rows ? tile->columns : tile->rows);
    const int64_t lines = by_rows ? tile->rows : tile->columns;
    const struct transfer in = {tile->data, theirs, ours,      host,
                                width,      lines,  our_pitch, their_pitch};
    const struct transfer out = {theirs, tile->data, host,        ours,
                                 width,  lines,      their_pitch, our_pitch};
    const char *why = transfer_run(copy->is_write ? in : out, stream);
    return why ? kernel_fail(PLD_E_TRANSFER, why) : PLD_OK;
}

static pld_status pass_on_cpu(const pld_tile *tile, const void *argument) {
    return pass(tile, argument, NULL);
}

/* A CUDA graph can hold a copy of pinned memory only. */
static const struct kernel *copy_kernel(const struct call *call, const void *memory) {
    static const struct kernel kernels[] = {
        {.name = "the copy", .cpu = pass_on_cpu, .cuda = pass, .is_transfer = true},
        {.name = "the copy",
         .cpu = pass_on_cpu,
         .cuda = pass,
         .is_transfer = true,
         .eludes_capture = true}};
    const struct device *device = call_batch_device(call);
    return &kernels[!(device && device->info.is_gpu && gpu_is_pinned(memory))];
}

/* A copy engine moves runs of bytes, and single elements very slowly. */
static bool is_scattered(const struct view *view) {
    const int fast = view->layout == PLD_ROW_MAJOR ? COLUMNS : ROWS;
    if (view->extent[fast] > 1) return view->stride[fast] != 1;
    return view->extent[!fast] > 1 && view->stride[!fast] != 1;
}

static void submit_copy(struct call *call, const struct device *device, const struct view *view,
                        struct piece piece, char *memory, bool is_write) {
    if (call_batch_device(call)) device = call_batch_device(call);
    const bool by_rows = view->layout == PLD_ROW_MAJOR;
    const struct host_copy copy = {memory,
                                   by_rows ? view->extent[COLUMNS] : 1,
                                   by_rows ? 1 : view->extent[ROWS],
                                   by_rows,
                                   is_write,
                                   device};
    const struct piece_operand operand = {view, piece, is_write ? PLD_WRITE : PLD_READ,
                                          .needs_packing = is_scattered(view)};
    piece_submit(call, device, &(struct job){copy_kernel(call, memory), &copy, sizeof copy, 0}, 1,
                 &operand);
}

void host_read_on(struct call *call, void *to, const struct view *from, int rank) {
    for (struct piece piece = {0}; call_ok(call) && view_next_piece(from, &piece);)
        submit_copy(call, device_for_reading(piece_tile(from, piece), rank), from, piece, to,
                    false);
}

/* The values of one rank are first shared out, or it would have to send them all to each. */
static struct view fit_for_all(struct call *call, const struct view *from) {
    const struct view stored = from->array ? *from : map_gather(call, from);
    if (!in_cluster() || !view_size(&stored) || !call_ok(call) || view_spans_ranks(&stored) ||
        distribution_is_copy(stored.array->distribution) || broadcast_if_small(call, &stored) ||
        ranks_count() == 2 || piece_tile(&stored, view_whole(&stored))->is_everywhere)
        return stored;
    return view_bytes(&stored) > 2L * BROADCAST_SMALL_BYTES ? map_in_bands(call, &stored)
                                                            : map_for_all_ranks(call, &stored);
}

/* A rank sends all its own pieces before it asks for any. */
void host_read(struct call *call, void *to, const struct view *from) {
    if (!call_ok(call)) return;
    call->allowance = (struct allowance){.cpus = true, .gpus = true};
    call->device = device_host_of(0);
    const struct view stored = fit_for_all(call, from);
    for (struct piece piece = {0};
         in_cluster() && call_ok(call) && view_next_piece(&stored, &piece);) {
        const struct tile *tile = piece_tile(&stored, piece);
        if (distribution_is_copy(stored.array->distribution))
            broadcast_tile(call, stored.array, view_tile_of(&stored, piece));
        if (tile_is_everywhere(tile) || !device_is_local(tile->keeper)) continue;
        for (int ahead = 1; ahead < ranks_count(); ahead++)
            submit_copy(call, device_host_of((ranks_own() + ahead) % ranks_count()), &stored, piece,
                        to, false);
    }
    host_read_on(call, to, &stored, ranks_own());
}

void host_place_write(struct call *call, const struct view *to, int64_t bytes) {
    if (!call_ok(call)) return;
    const struct allowance allowance = call->allowance = place_allowance(call->operation);
    if (!call_ok(call) || !call->floats) return;
    const struct tile *tile = piece_tile(to, view_whole(to));
    const struct device *at = !tile ? NULL : tile->home ? tile->home : tile->owner;
    if (allowance.cpus && allowance.gpus) {
        const struct device *best = device_at(pld_best_device());
        const bool is_large = bytes >= STRAIGHT_TO_GPU_BYTES &&
                              bytes / (call->model ? call->model->count : 1) <= best->capacity / 2;
        if (!at || (is_large && !at->info.is_gpu && !tile->home && view_covers_array(to)))
            at = is_large ? best : device_main_host();
    } else if (allowance.only) {
        at = allowance.only;
    } else if (!at || !place_allows(&allowance, at)) {
        at = allowance.gpus ? device_at(0) : device_main_host();
    }
    call->device = at;
}

void host_write(struct call *call, const struct view *to, const void *from) {
    if (!call->device) host_place_write(call, to, view_bytes(to));
    for (struct piece piece = {0}; call_ok(call) && view_next_piece(to, &piece);) {
        const struct device *keeper = piece_tile(to, piece)->keeper;
        const struct device *device =
            call->floats || !keeper ? call_device_for(call, to, piece) : keeper;
        submit_copy(call, device, to, piece, (char *)from, true);
    }
}

void host_check_memory(struct call *call, const char *name, const void *memory, bool is_used) {
    CALL_REQUIRE(call, memory || !is_used, "%s is NULL", name);
    CALL_REQUIRE(call, !is_used || !local_gpu_count() || gpu_ordinal_of(memory) < 0,
                 "%s is GPU memory; wrap it, and use pld_copy", name);
}

void host_check(struct call *call, const char *name, const struct view *view, const void *memory,
                size_t bytes) {
    CALL_REQUIRE(call, view->kind != VIEW_SPARSE,
                 "the array is sparse; read pld_values, or a dense pld_copy of it");
    CALL_REQUIRE(call, view->kind != VIEW_INDEX, "pld_index has no shape of its own");
    CALL_REQUIRE(call, bytes == (size_t)view_bytes(view),
                 "bytes is %zu, but the array %s of %s, which is %" PRId64 " bytes", bytes,
                 view_shape(view).text, type_name(view->type), view_bytes(view));
    host_check_memory(call, name, memory, bytes > 0);
}
