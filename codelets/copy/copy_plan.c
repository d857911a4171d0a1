/* Orders and joins the axes of a copy, for every kind of device. */
#include "codelets/copy/copy.h"

struct axis {
    int64_t extent, to, from;
};

/* Those with more than one element, the output's fastest first. Returns their number. */
static int find_axes(struct axis *axes, const pld_tile *to, const pld_tile *from) {
    int count = 0;
    for (int i = 0; i < COPY_AXES; i++) {
        const struct axis axis = {tile_extent(to, i), tile_stride(to, i),
                                  from->data ? tile_stride(from, i) : 0};
        if (axis.extent == 1) continue;
        int at = count++;
        for (; at && axes[at - 1].to > axis.to; at--) axes[at] = axes[at - 1];
        axes[at] = axis;
    }
    int joined = 0;
    for (int i = 0; i < count; i++) {
        struct axis *last = &axes[most_of(joined - 1, 0)];
        if (joined && axes[i].to == last->extent * last->to &&
            axes[i].from == last->extent * last->from)
            last->extent *= axes[i].extent;
        else
            axes[joined++] = axes[i];
    }
    return joined;
}

struct copy copy_of(const pld_tile *tiles) {
    const pld_tile *to = &tiles[0], *from = &tiles[1];
    struct copy copy = {to->data, from->data, .to_type = to->type, .from_type = from->type};
    if (!from->data) copy.constant = tile_number(from);
    struct axis axes[COPY_AXES];
    const int count = find_axes(axes, to, from);
    int nearest = 0;
    for (int i = 1; i < count; i++)
        if (axes[i].from && axes[i].from < axes[nearest].from) nearest = i;
    copy.transposes = nearest > 0;
    for (; nearest > 1; nearest--) {
        const struct axis axis = axes[nearest];
        axes[nearest] = axes[nearest - 1], axes[nearest - 1] = axis;
    }
    for (int i = 0; i < COPY_AXES; i++) {
        const struct axis axis = i < count ? axes[i] : (struct axis){1, 0, 0};
        copy.extent[COPY_FAST - i] = axis.extent;
        copy.to_stride[COPY_FAST - i] = axis.to, copy.from_stride[COPY_FAST - i] = axis.from;
    }
    return copy;
}
