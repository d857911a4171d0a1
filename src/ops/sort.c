#include "codelets/sort.h"

#include "array/map.h"
#include "array/placement.h"

#include <math.h>
#include <pleiad/sort.h>

/* A comparison sort on CPUs; on a GPU, a dozen launches and a pass for each byte of the key. */
static struct work work_of(const struct view *keys) {
    const double count = (double)view_size(keys), size = (double)type_size(keys->type);
    return (struct work){.bytes = count * size * 2 * size,
                         .flops = count * log2(count) * size,
                         .gpu_seconds = 60e-6};
}

static void sort(struct call *call, const struct view *keys, bool descending) {
    const int64_t count = view_size(keys);
    const bool in_place = keys->stride[ROWS] == 1 && view_next_cut(keys, ROWS, 0) == count;
    const struct work work = work_of(keys);
    const int64_t workspace = view_bytes(keys) * (in_place ? 1 : 2);
    call_place(call, work, workspace, 1, &(struct operand){*keys, PLD_READ_WRITE});

    const struct view run = in_place ? *keys : map_snapshot(call, keys, keys->type, IN_ONE_TILE);
    const struct sort_argument argument = {descending};
    piece_submit(call, call->device,
                 &(struct job){&sort_kernel, &argument, sizeof argument, work.flops}, SORT_OPERANDS,
                 &(struct piece_operand){&run, view_whole(&run), PLD_READ_WRITE});
    if (!in_place) map_copy(call, keys, &run);
}

pld_future pld_sort(pld_array keys, pld_order order) {
    struct call call = call_begin(__func__);
    const struct view view = call_update(&call, "keys", keys);
    call_require_dimensions(&call, "keys", &view, 1);
    CALL_REQUIRE(&call, order == PLD_ASCENDING || order == PLD_DESCENDING,
                 "order is %d, not a pld_order", (int)order);
    if (call_ok(&call) && view_size(&view))
        sort(&call, &view, order == PLD_DESCENDING);
    else
        call_place(&call, (struct work){0}, 0, 0, NULL);
    return call_end(&call);
}
