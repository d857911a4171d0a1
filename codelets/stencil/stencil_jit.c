/* Making and launching a stencil's kernel for a GPU; see stencil_skeleton.cuh. */
#include "codelets/jit/jit.h"
#include "codelets/stencil/stencil.h"

enum { THREADS = 256, EACH = 8, TENSOR_THREADS = 128, TENSOR_WIDTH = 32 };

/* A smaller piece takes little more than its launch, and would not fill a card with several
 * elements to a thread. One general kernel serves all those, which saves compiles. */
enum { LEAST_ELEMENTS_TO_SPECIALISE = 1 << 17 };

struct variant {
    int32_t reach[TENSOR_AXES];
    int8_t axes[TENSOR_AXES]; /* of a tensor, like the next two */
    bool is_tensor, is_huge;
    uint8_t modes[FUNCTION_MOST_OPERANDS];
    bool is_consecutive[FUNCTION_MOST_OPERANDS], is_out_consecutive;
    bool is_general, down, is_stacked, is_narrow, has_sides, wraps_once, is_watched, is_shortened;
    uint8_t rule, each, near_count;
};

static void specialise(struct variant *variant, const struct stencil_plan *plan) {
    variant->each = EACH;
    variant->is_stacked = plan->piece.extent[LINE] >= (int64_t)4 * EACH;
    variant->is_narrow = variant->is_stacked && plan->piece.extent[ALONG] < THREADS / 2;
    variant->is_out_consecutive = plan->piece.stride[ALONG] == 1;
    for (int axis = LINE; axis <= ALONG; axis++) variant->reach[axis] = (int32_t)plan->reach[axis];
    bool is_within = true;
    for (int j = 0; j < plan->near_count; j++) {
        const struct near_band *bands = plan->nears[j].bands;
        variant->is_consecutive[j] = bands[MIDDLE].stride[ALONG] == 1;
        variant->has_sides = variant->has_sides || bands[BEFORE].data || bands[AFTER].data;
        variant->rule = (uint8_t)plan->nears[j].rule;
        for (int axis = LINE; axis <= ALONG; axis++)
            is_within = is_within && plan->reach[axis] <= plan->nears[j].extent[axis];
    }
    variant->wraps_once = variant->rule == EDGE_CYCLIC && is_within;
}

static void find_variant(struct variant *variant, const struct stencil_plan *plan) {
    const int64_t *extent = plan->piece.extent;
    memset(variant, 0, sizeof *variant);
    variant->is_general = extent[LINE] * extent[ALONG] < LEAST_ELEMENTS_TO_SPECIALISE;
    variant->down = plan->down;
    variant->near_count = (uint8_t)plan->near_count;
    for (int k = 0; k < FUNCTION_MOST_OPERANDS; k++) {
        const uint8_t mode = plan->walk.modes[k];
        const bool is_memory = mode == WALKER_PACKED || mode == WALKER_SAME;
        variant->modes[k] = variant->is_general && is_memory ? WALKER_STRIDED : mode;
    }
    if (variant->is_general)
        variant->each = 1, variant->is_stacked = variant->has_sides = true;
    else
        specialise(variant, plan);
}

/* It has no general kernel. */
static void fit_to_tensor(struct variant *variant, const struct stencil_plan *plan) {
    const struct tensor_shape *shape = &plan->tensor;
    const bool is_small = variant->is_general;
    specialise(variant, plan);
    variant->is_tensor = true,
    variant->is_general = variant->is_stacked = variant->is_narrow = false;
    variant->each = is_small || shape->extent[0] < EACH ? 1 : EACH;
    int64_t elements = plan->piece.extent[LINE] * plan->piece.extent[ALONG];
    for (int place = 0; place < TENSOR_AXES; place++) {
        variant->axes[place] = (int8_t)shape->axis[place],
        variant->reach[place] = (int32_t)shape->reach[place];
        variant->wraps_once &= !place || shape->reach[place] <= shape->extent[place];
        elements += shape->reach[place];
    }
    for (int j = 0; j < plan->near_count; j++) elements += plan->nears[j].extent[LINE];
    variant->is_huge = elements > INT32_MAX / 2;
}

static void write_source(struct jit_source *source, const struct jit_request *request) {
    const struct variant *variant = request->variant;
    const pld_internal_code *code = request->codes[0];
    const char *within = variant->is_huge ? "long" : "int";
    function_print(source, code, variant->modes);
    jit_print(
        source,
        "struct Variant {\n"
        "    static constexpr int THREADS = %d, EACH = %d, NEARS = %d, RULE = %d,\n"
        "        LINE_REACH = %d, ALONG_REACH = %d;\n"
        "    static constexpr bool GENERAL = %d, DOWN = %d, STACKED = %d, HAS_SIDES = %d,\n"
        "        CONSECUTIVE = %d, NARROW = %d, WRAPS_ONCE = %d, WATCHED = %d, SHORTENED = %d;\n"
        "    static constexpr int AXES[] = {%d, %d, %d, %d}, REACHES[] = {%d, %d, %d, %d};\n"
        "};\nusing Within = %s;\nusing Count = unsigned %s;\n",
        variant->is_tensor ? TENSOR_THREADS : THREADS, variant->each,
        (int)most_of(1, variant->near_count), variant->rule, variant->reach[LINE],
        variant->reach[ALONG], variant->is_general, variant->down, variant->is_stacked,
        variant->has_sides, variant->is_out_consecutive, variant->is_narrow, variant->wraps_once,
        variant->is_watched, variant->is_shortened, variant->axes[0], variant->axes[1],
        variant->axes[2], variant->axes[3], variant->reach[0], variant->reach[1], variant->reach[2],
        variant->reach[3], within, within);
    jit_print(source,
              "template <template <typename, bool> class Centre, typename Near, typename At>\n"
              "__device__ inline auto evaluate(const Function &f, const Near *nears, At at) {\n"
              "    return f.at(at.line + at.down, at.along + at.across");
    for (int k = 0, j = 0; k < code->count; k++) {
        if (parameter_kind(&code->parameters[k]) != PLD_INTERNAL_NEAR) continue;
        jit_print(source, ", Centre<%s, %d>{nears[%d], at}", jit_stored_name(&code->parameters[k]),
                  variant->is_consecutive[j], j);
        j++;
    }
    jit_print(source, ");\n}\n");
    jit_include(source, variant->is_tensor ? "codelets/stencil/stencil_tensor.cuh"
                                           : "codelets/stencil/stencil_skeleton.cuh");
}

static struct jit_request prepare(struct stencil_plan *plan, struct variant *variant,
                                  const pld_tile *tiles, const struct stencil_argument *argument) {
    stencil_plan(plan, tiles, argument, 0);
    find_variant(variant, plan);
    if (argument->dimensions > 2) fit_to_tensor(variant, plan);
    variant->is_watched = argument->is_watched;
    variant->is_shortened = argument->is_watched && stencil_is_shortened(argument);
    return (struct jit_request){
        write_source, variant, sizeof *variant, {&argument->function->pld_code}};
}

pld_status stencil_compile(const pld_tile *tiles, const void *argument, int architecture) {
    struct stencil_plan plan;
    struct variant variant;
    const struct jit_request request = prepare(&plan, &variant, tiles, argument);
    return jit_compile(&request, architecture);
}

static struct jit_grid grid_for_matrix(unsigned *blocks_across, const struct variant *variant,
                                       const int64_t *extent) {
    unsigned across = THREADS;
    while (variant->is_stacked && across / 2 >= extent[ALONG]) across /= 2;
    const unsigned down = THREADS / across;
    const int64_t each_down = variant->is_stacked ? variant->each : 1;
    *blocks_across = (unsigned)divide_up(extent[ALONG], across * (variant->each / each_down));
    return (struct jit_grid){
        {*blocks_across * (unsigned)divide_up(extent[LINE], down * each_down)}, {across, down}, 0};
}

static struct jit_grid grid_for_tensor(unsigned *blocks_across, const struct variant *variant,
                                       const int64_t *extent) {
    unsigned across = TENSOR_WIDTH;
    while (across / 2 >= extent[TENSOR_FAST]) across /= 2;
    const int64_t lines = divide_up(extent[0], variant->each) * extent[1] * extent[2];
    *blocks_across = (unsigned)divide_up(extent[TENSOR_FAST], across);
    return (struct jit_grid){{*blocks_across * (unsigned)divide_up(lines, TENSOR_THREADS / across)},
                             {across, TENSOR_THREADS / across},
                             0};
}

pld_status stencil_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    struct stencil_plan plan;
    struct variant variant;
    const struct jit_request request = prepare(&plan, &variant, tiles, argument);
    unsigned blocks_across;
    const struct jit_grid grid = variant.is_tensor
                                     ? grid_for_tensor(&blocks_across, &variant, plan.tensor.extent)
                                     : grid_for_matrix(&blocks_across, &variant, plan.piece.extent);
    void *report = plan.extras[TILE_REPORT].data;
    void *arguments[] = {plan.walk.operands, plan.nears, &plan.piece,
                         &blocks_across,     &report,    &plan.tensor};
    return jit_launch(&request, "stencil", grid, arguments, stream);
}
