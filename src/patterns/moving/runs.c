#include "patterns/moving/runs.h"

#include "call/placement.h"

struct sharing {
    const struct view *view;
    int64_t bytes_each;
    int axis;
};

/* Adds one device's stretch, unless there is only counting to do. */
static void add_runs(struct runs *runs, const struct sharing *sharing, const struct device *device,
                     int64_t from, int64_t to) {
    const int axis = sharing->axis;
    const int64_t size = sharing->bytes_each * sharing->view->extent[!axis], length = to - from;
    /* Its elements and as much workspace must fit; and after an exchange its parcels too. */
    const int64_t room = length == sharing->view->extent[axis] ? device->capacity / 9 * 4
                                                               : device->capacity / 10 * 3;
    const bool fits = !device->info.is_gpu || length * size <= room;
    const int64_t count = fits ? 1 : divide_up(length, most_of(1, device->capacity / 4 / size));
    for (int64_t i = 0; i < count && runs->each; i++) {
        struct run *run = &runs->each[runs->count + i];
        run->device = device;
        run->store = fits ? device : device_host_of(device->info.rank);
        run->piece = view_whole(sharing->view);
        run->piece.first[axis] = from + length / count * i + least_of(i, length % count);
        run->piece.extent[axis] = length / count + (i < length % count);
    }
    runs->count += count;
}

/* Dealt tiles would make a run each. Their devices get equal shares of the lines instead. */
static void share_evenly(struct runs *runs, struct call *call, const struct sharing *sharing) {
    bool *has_tiles = call_scratch(call, devices_count(), sizeof *has_tiles);
    int64_t count = 0, taken = 0;
    for (struct piece piece = {0}; has_tiles && view_next_piece(sharing->view, &piece);) {
        bool *has = &has_tiles[call_device_for(call, sharing->view, piece)->index];
        count += !*has;
        *has = true;
    }
    const int64_t lines = sharing->view->extent[sharing->axis];
    for (int i = 0; count && i < devices_count(); i++) {
        const int64_t from = lines * taken / count, to = lines * (taken + has_tiles[i]) / count;
        taken += has_tiles[i];
        if (from < to) add_runs(runs, sharing, device_at(i), from, to);
    }
}

static void find_runs(struct runs *runs, struct call *call, const struct sharing *sharing) {
    const struct device *device = NULL;
    int64_t from = 0;
    runs->count = 0;
    if (view_is_dealt(sharing->view)) {
        share_evenly(runs, call, sharing);
        return;
    }
    for (struct piece piece = {0}; view_next_piece(sharing->view, &piece);) {
        const struct device *next = call_device_for(call, sharing->view, piece);
        const int64_t at = piece.first[sharing->axis];
        if (device && next != device) add_runs(runs, sharing, device, from, at);
        if (next != device) from = at;
        device = next;
    }
    if (device) add_runs(runs, sharing, device, from, sharing->view->extent[sharing->axis]);
}

struct runs runs_cut(struct call *call, const struct view *view, int64_t bytes_each) {
    struct runs runs = {0};
    if (!call_ok(call)) return runs;
    const struct sharing sharing = {view, bytes_each,
                                    view_is_dealt(view) ? ROWS : view_cut_axis(view)};
    find_runs(&runs, call, &sharing);
    runs.each = call_scratch(call, runs.count, sizeof *runs.each);
    if (!runs.each) return (struct runs){0};
    find_runs(&runs, call, &sharing);
    return call_ok(call) ? runs : (struct runs){0};
}

struct runs runs_of_this_rank(const struct runs *runs) {
    struct runs own = *runs;
    while (own.count && !device_is_local(own.each->device)) own.each++, own.count--;
    while (own.count && !device_is_local(own.each[own.count - 1].device)) own.count--;
    return own;
}

bool run_reaches(const struct run *run, const struct view *view) {
    const struct tile *tile = piece_tile(view, view_whole(view));
    return tile && view_is_in_one_tile(view) && tile_is_on_rank_of(tile, run->device);
}

/* Runs that take turns are put together and taken apart on the host. On the GPU, the copies for all
 * of them would be ready at once, and push one another's tiles out. */
static bool takes_turns(const struct run *run) { return run->store != run->device; }

/* Between a piece of a view and a temporary array in one tile. */
static void copy(struct call *call, const struct run *run, const struct view *view,
                 struct piece place, const struct view *held, bool back) {
    /* Whole, or a parcel would be cut of it for each tile, once the GPU has gone on to other runs.
     */
    if (back && takes_turns(run) && call_ok(call))
        task_bring(call->operation, held->array->grid.tiles[0], run->store, PLD_READ);
    const struct view part = view_part(*view, place);
    for (struct piece piece = {0}; call_ok(call) && view_next_piece(&part, &piece);) {
        const struct piece_operand there = {view, piece_within(place, piece),
                                            .access = back ? PLD_WRITE : PLD_READ};
        const struct piece_operand here = {held, piece, .access = back ? PLD_READ : PLD_WRITE};
        const struct piece_operand both[] = {back ? there : here, back ? here : there};
        const bool at_owner = back && !takes_turns(run);
        piece_submit(call, at_owner ? call_device_for(call, &part, piece) : run->store, &copy_job,
                     2, both);
    }
}

struct view run_snapshot(struct call *call, const struct run *run, const struct view *view) {
    const struct view distinct = view_distinct(*view);
    struct view held = call_temporary(call, view->type, &distinct, run->store);
    copy(call, run, &distinct, view_whole(&distinct), &held, false);
    view_broadcast(&held, view);
    return held;
}

struct view run_hold(struct call *call, const struct run *run, const struct view *vector) {
    if (vector->stride[ROWS] == 1 && run_reaches(run, vector)) return *vector;
    return run_snapshot(call, run, vector);
}

void run_return(struct call *call, const struct run *run, const struct view *vector,
                const struct view *held) {
    if (held->array == vector->array) return;
    copy(call, run, vector, view_whole(vector), held, true);
    call_drop(call, held);
}

void run_paste(struct call *call, const struct run *run, const struct view *to,
               const struct view *held) {
    copy(call, run, to, run->piece, held, true);
    call_drop(call, held);
}
