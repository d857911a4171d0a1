/* On CPUs, work goes in blocks that fit the first cache. An operand that is not contiguous in a
 * block is staged through a buffer, so each operation needs only one loop, and that vectorises. */
#include "codelets/elementwise.h"

#include "codelets/convert.h"
#include "codelets/simd.h"

#include <omp.h>
#include <tgmath.h>

enum { BLOCK = 1024, SQUARE = 32 };

struct patch {
    int64_t line, lines, at, width;
};

static int64_t start_of(const struct walker *walker, const struct patch *patch) {
    return patch->line * walker->line_stride + patch->at * walker->step;
}

#define TEMPLATE "codelets/elementwise_typed.h"
#include "codelets/each_type.h"

static struct walker walker_of(const pld_tile *tile, bool down_columns) {
    struct walker walker = {.data = tile->data, .type = tile->type, .value = tile_constant(tile)};
    int64_t row_stride = tile->row_stride, column_stride = tile->column_stride;
    if (tile_source(tile) != TILE_MEMORY) {
        row_stride = tile_source(tile) == TILE_ROW_INDEX;
        column_stride = tile_source(tile) == TILE_COLUMN_INDEX;
        walker.is_index = tile_source(tile) != TILE_CONSTANT;
        if (walker.is_index) walker.value.i64 = row_stride ? tile->first_row : tile->first_column;
    }
    walker.step = down_columns ? row_stride : column_stride;
    walker.line_stride = down_columns ? column_stride : row_stride;
    return walker;
}

struct walk elementwise_walk(const pld_tile *tiles, int inputs) {
    const pld_tile *out = tiles;
    const bool down = out->columns == 1 || (out->rows > 1 && out->row_stride < out->column_stride);
    struct walk walk = {.lines = down ? out->columns : out->rows,
                        .width = down ? out->rows : out->columns};
    bool joins = true;
    for (int i = 0; i <= inputs; i++) {
        walk.operands[i] = walker_of(&tiles[i], down);
        joins = joins && walk.operands[i].line_stride == walk.width * walk.operands[i].step;
    }
    if (joins) {
        walk.width *= walk.lines;
        walk.lines = 1;
    }
    return walk;
}

/* A transposed operand is read in squares, so that its cache lines are used whole. */
static int64_t patch_width(const struct walk *walk, int inputs) {
    for (int i = 1; i <= inputs; i++) {
        const struct walker *input = &walk->operands[i];
        if (input->data && walk->lines >= SQUARE && input->line_stride == 1 && input->step > 1)
            return least_of(walk->width, SQUARE);
    }
    return least_of(walk->width, BLOCK);
}

static pld_status elementwise_cpu(const pld_tile *tiles, const void *argument) {
    static void (*const apply_by_type[])(const struct elementwise_argument *, const struct walk *,
                                         const struct patch *) = BY_TYPE(apply);
    const struct elementwise_argument *what = argument;
    const struct walk walk = elementwise_walk(tiles, what->inputs);
    if (!walk.lines || !walk.width) return PLD_OK;
    const int64_t width = patch_width(&walk, what->inputs), lines = BLOCK / width;
    const int64_t across = divide_up(walk.width, width);
    const int64_t count = across * divide_up(walk.lines, lines);

#pragma omp parallel for schedule(guided, 8) if (omp_get_max_threads() > 1)
    for (int64_t i = 0; i < count; i++) {
        const int64_t line = i / across * lines, at = i % across * width;
        const struct patch patch = {line, least_of(lines, walk.lines - line), at,
                                    least_of(width, walk.width - at)};
        apply_by_type[tiles->type](what, &walk, &patch);
    }
    return PLD_OK;
}

const struct kernel elementwise_kernel = {
    .name = "the elementwise kernel", .cpu = elementwise_cpu, .cuda = IF_CUDA(elementwise_cuda)};
