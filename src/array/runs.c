#include "array/runs.h"

#include "array/map.h"
#include "array/placement.h"

#include <stdlib.h>

struct cutting {
    const struct view *view;
    int64_t bytes_each;
    int axis;
};

/* Adds one device's stretch, unless there is only counting to do. */
static void add_runs(struct runs *runs, const struct cutting *cutting, const struct device *device,
                     int64_t from, int64_t to) {
    const int axis = cutting->axis;
    const int64_t size = cutting->bytes_each * cutting->view->extent[!axis], length = to - from;
    /* Its elements and as much workspace must fit; and after an exchange its parcels too. */
    const int64_t room = length == cutting->view->extent[axis] ? device->capacity / 9 * 4
                                                               : device->capacity / 10 * 3;
    const bool fits = !device->info.is_gpu || length * size <= room;
    const int64_t count = fits ? 1 : divide_up(length, most_of(1, device->capacity / 4 / size));
    for (int64_t i = 0; i < count && runs->each; i++) {
        struct run *run = &runs->each[runs->count + i];
        run->device = device;
        run->store = fits ? device : device_host_of(device->info.rank);
        run->piece = view_whole(cutting->view);
        run->piece.first[axis] = from + length / count * i + least_of(i, length % count);
        run->piece.extent[axis] = length / count + (i < length % count);
    }
    runs->count += count;
}

static void find_runs(struct runs *runs, const struct call *call, const struct cutting *cutting) {
    const struct device *device = NULL;
    int64_t from = 0;
    runs->count = 0;
    for (struct piece piece = {0}; view_next_piece(cutting->view, &piece);) {
        const struct device *next = call_device_for(call, cutting->view, piece);
        const int64_t at = piece.first[cutting->axis];
        if (device && next != device) add_runs(runs, cutting, device, from, at);
        if (next != device) from = at;
        device = next;
    }
    if (device) add_runs(runs, cutting, device, from, cutting->view->extent[cutting->axis]);
}

struct runs runs_cut(struct call *call, const struct view *view, int64_t bytes_each) {
    struct runs runs = {0};
    if (!call_ok(call)) return runs;
    const bool by_columns = view_next_cut(view, COLUMNS, 0) < view->extent[COLUMNS];
    const struct cutting cutting = {view, bytes_each, by_columns ? COLUMNS : ROWS};
    find_runs(&runs, call, &cutting);
    if (runs.count) runs.each = calloc((size_t)runs.count, sizeof *runs.each);
    if (runs.each) {
        find_runs(&runs, call, &cutting);
        return runs;
    }
    operation_refuse(call->operation, PLD_E_MEMORY, "no host memory is left");
    return (struct runs){0};
}

void runs_free(struct runs *runs) {
    for (int64_t i = 0; i < runs->count; i++) free(runs->each[i].parcels);
    free(runs->each);
}

bool run_reaches(const struct run *run, const struct view *view) {
    const struct tile *tile = piece_tile(view, view_whole(view));
    return tile && view_is_in_one_tile(view) &&
           (!tile->keeper || tile->keeper->info.rank == run->device->info.rank);
}

struct view run_hold(struct call *call, const struct run *run, const struct view *vector) {
    if (vector->stride[ROWS] == 1 && run_reaches(run, vector)) return *vector;
    return map_snapshot(call, vector, vector->type, run->device);
}

void run_return(struct call *call, const struct view *vector, const struct view *held) {
    if (held->array == vector->array) return;
    map_copy(call, vector, held);
    call_drop(call, held);
}

void run_paste(struct call *call, const struct run *run, const struct view *to,
               const struct view *held) {
    const struct view part = view_part(*to, run->piece);
    for (struct piece piece = {0}; call_ok(call) && view_next_piece(&part, &piece);) {
        const struct piece_operand operands[] = {
            {to, piece_within(run->piece, piece), .access = PLD_WRITE},
            {held, piece, .access = PLD_READ}};
        piece_submit(call, call_device_for(call, &part, piece), &copy_job, 2, operands);
    }
    call_drop(call, held);
}
