#include "codelets/stencil/stencil_blocks.h"

/* Blocks grow with the radius, so that staging costs a few copies for each element at most. */
static int64_t side_of(const struct tensor_shape *shape, int place) {
    enum { LINE_ELEMENTS = 512, SIDE_OF_THREE = 8, SIDE_OF_FOUR = 4 };
    const int64_t side =
        place == TENSOR_FAST
            ? LINE_ELEMENTS
            : most_of(shape->axis[1] < 0 ? SIDE_OF_THREE : SIDE_OF_FOUR, shape->reach[place]);
    return least_of(side, shape->to[place] - shape->from[place]);
}

static int64_t blocks_along(const struct tensor_shape *shape, int place) {
    return divide_up(shape->to[place] - shape->from[place], side_of(shape, place));
}

int64_t tensor_block_count(const struct tensor_shape *shape) {
    int64_t count = 1;
    for (int place = 0; place < TENSOR_AXES; place++) count *= blocks_along(shape, place);
    return count;
}

struct tensor_block tensor_block_at(const struct tensor_shape *shape, int64_t index) {
    struct tensor_block block;
    for (int place = TENSOR_FAST; place >= 0; index /= blocks_along(shape, place--)) {
        block.first[place] =
            shape->from[place] + index % blocks_along(shape, place) * side_of(shape, place);
        block.extent[place] =
            least_of(side_of(shape, place), shape->to[place] - block.first[place]);
    }
    return block;
}

double tensor_staged_elements(const struct tensor_shape *shape) {
    double count = 1;
    for (int place = 0; place < TENSOR_AXES; place++)
        count *= (double)(side_of(shape, place) + 2 * shape->reach[place]);
    return count;
}

/* Elements [first, end) of the line that has these indices along the other axes. */
static void stage_line(char *to, const struct tensor_shape *shape, const struct surroundings *near,
                       int64_t size, const int64_t *wanted, int64_t first, int64_t end) {
    const enum edge_rule rule = near->rule;
    const int64_t line = edge_index(rule, near->origin[LINE] + wanted[0], near->extent[LINE]);
    const int64_t j = edge_index(rule, wanted[1], shape->extent[1]),
                  k = edge_index(rule, wanted[2], shape->extent[2]);
    const int64_t width = shape->extent[TENSOR_FAST];
    const struct near_band *band = &near->bands[band_at(near, line, 0)];
    for (int64_t at = first, count; at < end; at += count, to += count * size) {
        const int64_t along = edge_index(rule, at, width);
        const bool repeats = (at < 0 || at >= width) && rule != EDGE_CYCLIC;
        count = least_of(end - at, !repeats ? width - along : at < 0 ? -at : INT64_MAX);
        if (line < 0 || j < 0 || k < 0 || along < 0)
            copy_run(to, 1, &near->padding, 0, count, size);
        else
            copy_run(to, 1,
                     (const char *)band->data +
                         band_offset(band, line, (j * shape->extent[2] + k) * width + along) * size,
                     repeats ? 0 : band->stride[ALONG], count, size);
    }
}

int64_t tensor_stage(char *buffer, int64_t strides[TENSOR_AXES], const struct tensor_shape *shape,
                     const struct tensor_block *block, const struct surroundings *near,
                     int64_t size) {
    int64_t from[TENSOR_AXES], to[TENSOR_AXES], at[TENSOR_FAST], centre = 0;
    for (int64_t place = TENSOR_FAST, stride = 1; place >= 0;
         stride *= to[place] - from[place], place--) {
        from[place] = block->first[place] - shape->reach[place];
        to[place] = block->first[place] + block->extent[place] + shape->reach[place];
        strides[place] = stride;
        centre += shape->reach[place] * stride;
    }
    for (at[0] = from[0]; at[0] < to[0]; at[0]++)
        for (at[1] = from[1]; at[1] < to[1]; at[1]++)
            for (at[2] = from[2]; at[2] < to[2]; at[2]++, buffer += strides[2] * size)
                stage_line(buffer, shape, near, size, at, from[TENSOR_FAST], to[TENSOR_FAST]);
    return centre;
}
