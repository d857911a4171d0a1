/* Makes and launches a map's kernel for its operands' strides. */
#include "codelets/jit/jit.h"
#include "codelets/map/map.h"

enum { THREADS = 256, WARP = 32, TURNS = 4, MOST_BLOCKS_DOWN = 65535 };

struct variant {
    uint8_t modes[FUNCTION_MOST_OPERANDS];
    uint8_t pack;
};

static int turns_of(const struct variant *variant) { return variant->pack == 1 ? TURNS : 1; }

static void write_map(struct jit_source *source, const struct jit_request *request) {
    const struct variant *variant = request->variant;
    function_print(source, request->codes[0], variant->modes);
    jit_print(source, "constexpr int THREADS = %d, PACK = %d, TURNS = %d;\n", THREADS,
              variant->pack, turns_of(variant));
    jit_include(source, "codelets/map/map_skeleton.cuh");
}

/* A pack is 16 bytes of the widest type that is stored or loaded so. */
static struct jit_request plan(struct variant *variant, const struct map_walk *walk,
                               const pld_tile *tiles) {
    const pld_internal_code *code = &walk->inputs.function->pld_code;
    const bool packs = walker_is_packed(&walk->out, walk->inputs.lines);
    bool is_wide = type_size(tiles->type) == 8;
    for (int k = 0; k < FUNCTION_MOST_OPERANDS; k++) {
        const uint8_t mode = walk->inputs.modes[k];
        is_wide |= mode == WALKER_PACKED && type_size(tiles[1 + k].type) == 8;
        variant->modes[k] = mode == WALKER_PACKED && !packs ? WALKER_STRIDED : mode;
    }
    variant->pack = !packs ? 1 : is_wide ? 2 : 4;
    return (struct jit_request){write_map, variant, sizeof *variant, {code}};
}

pld_status map_compile(const pld_tile *tiles, const pld_function *function, int architecture) {
    struct map_walk walk;
    struct variant variant;
    map_walk(&walk, tiles, function);
    const struct jit_request request = plan(&variant, &walk, tiles);
    return jit_compile(&request, architecture);
}

pld_status map_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    struct map_walk walk;
    struct variant variant;
    map_walk(&walk, tiles, ((const struct map_argument *)argument)->function);
    int64_t lines = walk.inputs.lines, width = walk.inputs.width;
    if (!lines || !width) return PLD_OK;
    const struct jit_request request = plan(&variant, &walk, tiles);

    /* A block takes several lines if they are short, or share the cache lines of an operand. */
    const int each = variant.pack * turns_of(&variant);
    const unsigned most = walk.transposes ? WARP / variant.pack : THREADS;
    unsigned wide = 1;
    while (wide < most && wide < divide_up(width, wide < WARP ? variant.pack : each)) wide *= 2;
    const struct jit_grid grid = {
        .blocks = {(unsigned)divide_up(width, (int64_t)wide * each),
                   (unsigned)least_of(divide_up(lines, THREADS / wide), MOST_BLOCKS_DOWN)},
        .threads = {wide, THREADS / wide}};
    return jit_launch(&request, "map", grid,
                      (void *[]){walk.inputs.operands, &walk.out, &lines, &width}, stream);
}
