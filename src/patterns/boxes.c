#include "patterns/boxes.h"

#include "call/placement.h"

// NOLINTNEXTLINE(misc-no-recursion): a few calls deep for each axis
void boxes_visit(struct call *call, struct view first, struct view second, int cutting,
                 box_visitor *visit, const void *context) {
    while (call_ok(call) && view_size(&first)) {
        const bool cuts_first = !view_is_in_one_tile(&first);
        if (!cuts_first && (cutting < 2 || view_is_in_one_tile(&second))) {
            visit(call, (struct view[]){first, second}, context);
            return;
        }
        const struct cut cut = view_first_cut(cuts_first ? first : second);
        const int64_t end = first.extent[cut.axis];
        boxes_visit(call, view_between(first, cut.axis, 0, cut.at),
                    view_between(second, cut.axis, 0, cut.at), cutting, visit, context);
        first = view_between(first, cut.axis, cut.at, end);
        second = view_between(second, cut.axis, cut.at, end);
    }
}

struct copying {
    const struct job *job;
    bool covers_array;
};

static void copy_box(struct call *call, const struct view boxes[2], const void *context) {
    const struct copying *copying = context;
    struct piece_operand operands[] = {whole_operand(&boxes[0], PLD_WRITE),
                                       whole_operand(&boxes[1], PLD_READ)};
    operands->covers_tile = copying->covers_array;
    const struct tile *source = piece_tile(&boxes[1], operands[1].piece);
    const bool follows_source = !piece_tile(boxes, operands->piece)->keeper && source &&
                                source->keeper && view_is_distinct(&boxes[1]);
    piece_submit(call, call_device_for(call, &boxes[follows_source], operands->piece), copying->job,
                 2, operands);
}

/* A parcel is packed in its view's layout. In the order of the source, it is cut in long runs. */
void boxes_copy(struct call *call, const struct job *job, const struct view *to,
                const struct view *from) {
    const struct order order = order_in_memory(from->array && view_is_distinct(from) ? from : to);
    boxes_visit(call, view_arranged(*to, order), view_arranged(*from, order), 2, copy_box,
                &(struct copying){job, view_covers_array(to)});
}
