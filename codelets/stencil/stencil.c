/* On CPUs a piece is cut into blocks, such that each is either inner or at a rim. The user's loop
 * reads an inner block's neighbours from the tile itself. For any other they are first staged in a
 * buffer, with the edge rule applied, so that the one loop serves both and has no branches. */
#include "codelets/stencil/stencil.h"

#include "codelets/common/prefetch.h"
#include "codelets/stencil/stencil_blocks.h"

#include <inttypes.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>

enum { BLOCK_LINES = 16, BLOCK_ELEMENTS = 16 << 10 };
enum { VECTOR_ELEMENTS = 16, LEAST_INNER_WIDTH = 128 };

/* ---- Blocks */

/* Along one axis there are three zones: rim, inner and rim. No block spans two. */
struct zones {
    int64_t bounds[4], blocks[3], block, count;
};

struct grid {
    struct zones zones[2];
    double stage_bytes; /* for each neighbourhood and thread */
};

struct block {
    int64_t first[2], extent[2];
    bool is_inner;
};

static struct zones zones_of(int64_t from, int64_t to, int64_t extent, int64_t block) {
    if (from >= to) from = to = extent;
    struct zones zones = {{0, from, to, extent}, .block = least_of(block, extent)};
    for (int i = 0; i < 3; i++) {
        zones.blocks[i] = divide_up(zones.bounds[i + 1] - zones.bounds[i], zones.block);
        zones.count += zones.blocks[i];
    }
    return zones;
}

/* Blocks grow with the radius, so that staging costs a few copies for each element at most. */
static struct grid grid_of(const struct stencil_plan *plan) {
    const struct stencil_piece *piece = &plan->piece;
    const struct zones lines =
        zones_of(piece->inner_from[LINE], piece->inner_to[LINE], piece->extent[LINE],
                 most_of(BLOCK_LINES, plan->reach[LINE]));
    const int64_t from = divide_up(piece->inner_from[ALONG], VECTOR_ELEMENTS) * VECTOR_ELEMENTS;
    const int64_t width = (piece->inner_to[ALONG] - from) / VECTOR_ELEMENTS * VECTOR_ELEMENTS;
    const int64_t block = most_of(BLOCK_ELEMENTS / lines.block, plan->reach[ALONG]);
    const struct zones along =
        zones_of(from, width < LEAST_INNER_WIDTH ? from : from + width, piece->extent[ALONG],
                 divide_up(block, VECTOR_ELEMENTS) * VECTOR_ELEMENTS);
    return (struct grid){{lines, along},
                         (double)(lines.block + 2 * plan->reach[LINE]) *
                             (double)(along.block + 2 * plan->reach[ALONG]) *
                             sizeof(union element)};
}

static struct block block_at(const struct grid *grid, int64_t index) {
    struct block block = {.is_inner = true};
    for (int axis = LINE; axis <= ALONG; axis++) {
        const struct zones *zones = &grid->zones[axis];
        const int64_t across = grid->zones[ALONG].count;
        int64_t at = axis == LINE ? index / across : index % across;
        int zone = 0;
        for (; zone < 2 && at >= zones->blocks[zone]; zone++) at -= zones->blocks[zone];
        block.first[axis] = zones->bounds[zone] + at * zones->block;
        block.extent[axis] = least_of(zones->block, zones->bounds[zone + 1] - block.first[axis]);
        block.is_inner = block.is_inner && zone == 1;
    }
    return block;
}

/* ---- Staging */

static void stage_line(char *to, const struct surroundings *near, int64_t size, int64_t line,
                       int64_t first, int64_t end) {
    const enum edge_rule rule = near->rule;
    const int64_t width = near->extent[ALONG];
    line = edge_index(rule, line, near->extent[LINE]);
    for (int64_t at = first, count; at < end; at += count, to += count * size) {
        const int64_t along = edge_index(rule, at, width);
        const bool repeats = (at < 0 || at >= width) && rule != EDGE_CYCLIC;
        count = least_of(end - at, !repeats ? width - along : at < 0 ? -at : INT64_MAX);
        if (line < 0 || along < 0) {
            copy_run(to, 1, (const char *)&near->padding, 0, count, size);
            continue;
        }
        const int index = band_at(near, line, along);
        const struct near_band *band = &near->bands[index];
        if (!repeats && near->axis == ALONG && index != AFTER)
            count = least_of(count, band[1].first[ALONG] - along);
        copy_run(to, 1, (const char *)band->data + band_offset(band, line, along) * size,
                 repeats ? 0 : band->stride[ALONG], count, size);
    }
}

/* Where the neighbours of a block are: its first centre, and the bytes from line to line. */
struct centres {
    const char *first;
    int64_t line_stride, size;
};

static int64_t near_size(const struct stencil_plan *plan, int index) {
    return (int64_t)type_size(
        parameter_type(&plan->walk.function->pld_code.parameters[plan->parameters[index]]));
}

static struct centres find_centres(const struct stencil_plan *plan, int index,
                                   const struct block *block, char *buffer) {
    const struct surroundings *near = &plan->nears[index];
    const int64_t size = near_size(plan, index);
    const int64_t line = near->origin[LINE] + block->first[LINE];
    const int64_t along = near->origin[ALONG] + block->first[ALONG];
    const struct near_band *middle = &near->bands[MIDDLE];
    if (block->is_inner && middle->stride[ALONG] == 1)
        return (struct centres){(const char *)middle->data +
                                    band_offset(middle, line, along) * size,
                                middle->stride[LINE], size};

    const int64_t *reach = plan->reach, width = block->extent[ALONG] + 2 * reach[ALONG];
    for (int64_t i = 0; i < block->extent[LINE] + 2 * reach[LINE]; i++)
        stage_line(buffer + i * width * size, near, size, line - reach[LINE] + i,
                   along - reach[ALONG], along - reach[ALONG] + width);
    return (struct centres){buffer + (reach[LINE] * width + reach[ALONG]) * size, width, size};
}

/* ---- Running */

struct thread {
    const struct stencil_argument *argument;
    const struct stencil_plan *plan;
    bool is_buffered; /* the user's loop cannot write the output itself */
    char *buffers;
    int64_t buffer_bytes;
    int64_t stray;          /* the first offset beyond the radius, or 0 */
    pld_internal_axes axes; /* of every neighbourhood */
    struct function_stage stage;
    union element results[FUNCTION_BLOCK] __attribute__((aligned(CACHE_LINE)));
};

/* The plain loop vectorises, so the watched one computes only where offsets must be brought within
 * the reach. Otherwise it only looks at them. */
static void evaluate(struct thread *thread, struct patch patch, void *out) {
    const struct stencil_argument *argument = thread->argument;
    pld_internal_watched_loop *watched = argument->function->pld_watched;
    if (!argument->is_watched || !watched) {
        function_evaluate(&thread->stage, patch, out);
        return;
    }
    pld_internal_watch watch = {.radius = stencil_radius(argument)};
    const bool is_shortened = stencil_is_shortened(argument);
    for (int axis = 0; axis < 2; axis++) {
        watch.reach[axis] = thread->axes.reach[axis];
        watch.period[axis] = thread->axes.period[axis];
    }
    if (is_shortened)
        function_stage_patch(&thread->stage, patch);
    else
        function_evaluate(&thread->stage, patch, out);
    if (!thread->stray)
        thread->stray =
            watched(is_shortened ? out : NULL, thread->stage.sources, patch.width, watch);
}

/* A part of one line, whose neighbourhoods' sources have been set. */
static void run_patch(struct thread *thread, struct patch patch) {
    const struct stencil_piece *piece = &thread->plan->piece;
    const int64_t size =
        (int64_t)type_size(parameter_type(&thread->argument->function->pld_code.result));
    char *out = (char *)piece->out +
                (patch.line * piece->stride[LINE] + patch.at * piece->stride[ALONG]) * size;
    evaluate(thread, patch, thread->is_buffered ? (void *)thread->results : out);
    if (thread->is_buffered)
        copy_run(out, piece->stride[ALONG], (const char *)thread->results, 1, patch.width, size);
}

static void run_block(struct thread *thread, const struct block *block) {
    const struct stencil_plan *plan = thread->plan;
    const struct stencil_argument *argument = thread->argument;
    struct centres centres[FUNCTION_MOST_OPERANDS];
    for (int j = 0; j < plan->near_count; j++) {
        centres[j] = find_centres(plan, j, block, thread->buffers + j * thread->buffer_bytes);
        const int64_t across = centres[j].line_stride;
        thread->stage.sources[plan->parameters[j]].strides =
            (pld_internal_strides){plan->down ? 1 : across,
                                   argument->dimensions == 1 ? 0
                                   : plan->down              ? across
                                                             : 1,
                                   most_of(argument->reach[0], argument->reach[1])};
    }
    for (int64_t i = 0; i < block->extent[LINE]; i++)
        for (int64_t at = 0; at < block->extent[ALONG]; at += FUNCTION_BLOCK) {
            for (int j = 0; j < plan->near_count; j++)
                thread->stage.sources[plan->parameters[j]].data =
                    centres[j].first + (i * centres[j].line_stride + at) * centres[j].size;
            run_patch(thread, (struct patch){block->first[LINE] + i, 1, block->first[ALONG] + at,
                                             least_of(FUNCTION_BLOCK, block->extent[ALONG] - at)});
        }
}

static void run_tensor_block(struct thread *thread, struct tensor_block block) {
    const struct stencil_plan *plan = thread->plan;
    const struct tensor_shape *shape = &plan->tensor;
    int64_t strides[TENSOR_AXES] = {0}, sizes[FUNCTION_MOST_OPERANDS], centre = 0;
    for (int j = 0; j < plan->near_count; j++) {
        sizes[j] = near_size(plan, j);
        centre = tensor_stage(thread->buffers + j * thread->buffer_bytes, strides, shape, &block,
                              &plan->nears[j], sizes[j]);
    }
    for (int place = 0; place < TENSOR_AXES; place++)
        if (shape->axis[place] >= 0) thread->axes.stride[shape->axis[place]] = strides[place];
    for (int64_t a = 0; a < block.extent[0]; a++)
        for (int64_t b = 0; b < block.extent[1]; b++)
            for (int64_t c = 0; c < block.extent[2]; c++) {
                for (int j = 0; j < plan->near_count; j++)
                    thread->stage.sources[plan->parameters[j]].data =
                        thread->buffers + j * thread->buffer_bytes +
                        (centre + a * strides[0] + b * strides[1] + c * strides[2]) * sizes[j];
                const int64_t line = (block.first[1] + b) * shape->extent[2] + block.first[2] + c;
                run_patch(thread, (struct patch){block.first[0] + a, 1,
                                                 line * shape->extent[TENSOR_FAST] +
                                                     block.first[TENSOR_FAST],
                                                 block.extent[TENSOR_FAST]});
            }
}

static void begin_thread(struct thread *thread) {
    const struct stencil_argument *argument = thread->argument;
    function_stage_begin(&thread->stage, &thread->plan->walk);
    for (int axis = 0; axis < TENSOR_AXES; axis++) {
        thread->axes.radius[axis] = argument->radii[axis],
        thread->axes.reach[axis] = argument->reach[axis];
        thread->axes.period[axis] = argument->rule == EDGE_CYCLIC ? argument->extent[axis] : 0;
    }
    for (int k = 0; k < FUNCTION_MOST_OPERANDS; k++)
        thread->stage.sources[FUNCTION_MOST_OPERANDS + k].data = &thread->axes;
}

/* More than any machine has stands for whatever is more still. */
static int64_t buffer_bytes(const struct stencil_plan *plan,
                            const struct stencil_argument *argument) {
    const double wanted = argument->dimensions > 2
                              ? tensor_staged_elements(&plan->tensor) * sizeof(union element)
                              : grid_of(plan).stage_bytes;
    const int64_t bytes = wanted < 0x1p46 ? (int64_t)wanted : INT64_C(1) << 46;
    return divide_up(bytes, CACHE_LINE) * CACHE_LINE;
}

static size_t stencil_scratch(const pld_tile *tiles, const void *argument, int threads) {
    struct stencil_plan plan;
    stencil_plan(&plan, tiles, argument, VECTOR_ELEMENTS);
    return (size_t)(buffer_bytes(&plan, argument) * plan.near_count * threads);
}

static pld_status stencil_cpu(const pld_tile *tiles, const void *argument) {
    struct stencil_plan plan;
    stencil_plan(&plan, tiles, argument, VECTOR_ELEMENTS);
    const struct grid grid = grid_of(&plan);
    const int64_t count = plan.walk.function->pld_code.count, bytes = buffer_bytes(&plan, argument);
    const bool is_tensor = ((const struct stencil_argument *)argument)->dimensions > 2;
    const int64_t blocks = is_tensor ? tensor_block_count(&plan.tensor)
                                     : grid.zones[LINE].count * grid.zones[ALONG].count;
    char *scratch = plan.extras[TILE_SCRATCH].data;
    bool is_buffered = plan.piece.stride[ALONG] != 1;
    for (int k = 1; k <= count; k++) is_buffered = is_buffered || tiles[k].data == tiles->data;

    int64_t first_stray_block = INT64_MAX;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* LLVM 14's `omp critical` can crash */
#pragma omp parallel if (omp_get_max_threads() > 1)
    {
        struct thread thread;
        thread.argument = argument, thread.plan = &plan, thread.is_buffered = is_buffered;
        thread.buffers = scratch + bytes * plan.near_count * omp_get_thread_num();
        thread.buffer_bytes = bytes;
        begin_thread(&thread);
#pragma omp for schedule(guided, 2) nowait
        for (int64_t i = 0; i < blocks; i++) {
            thread.stray = 0;
            if (is_tensor)
                run_tensor_block(&thread, tensor_block_at(&plan.tensor, i));
            else
                run_block(&thread, (struct block[]){block_at(&grid, i)});
            if (!thread.stray) continue;
            pthread_mutex_lock(&lock);
            if (i < first_stray_block) {
                first_stray_block = i;
                *(int64_t *)plan.extras[TILE_REPORT].data =
                    stray_report(thread.stray, stencil_radius(argument));
            }
            pthread_mutex_unlock(&lock);
        }
    }
    return PLD_OK;
}

static const char *name_of(const void *argument) {
    return ((const struct stencil_argument *)argument)->function->pld_code.result.name;
}

static uint64_t hash_of(const void *argument) {
    return code_hash(&((const struct stencil_argument *)argument)->function->pld_code);
}

static void explain(char *text, size_t size, int64_t report, const void *argument) {
    (void)argument;
    const int64_t radius = report & (STRAY_UNIT - 1), offset = (report - radius) / STRAY_UNIT;
    if (imaxabs(offset) <= radius)
        snprintf(text, size,
                 "PLD_AT is given the offset %" PRId64
                 ", beyond the window's radius along that axis",
                 offset);
    else
        snprintf(text, size,
                 "PLD_AT is given the offset %" PRId64 "%s, and the window's radius is %" PRId64,
                 offset, imaxabs(offset) == FARTHEST_STRAY ? " or a farther one" : "", radius);
}

#define STENCIL_KERNEL                                                               \
    .name = "the stencil kernel", .cpu = stencil_cpu, .cuda = IF_CUDA(stencil_cuda), \
    .cpu_scratch = stencil_scratch, .name_of = name_of
const struct kernel stencil_kernel = {STENCIL_KERNEL, .code_hash = hash_of, .is_recordable = true};
const struct kernel watched_stencil_kernel = {STENCIL_KERNEL, .explain = explain,
                                              .writes_before_reporting = true};
