#include "codelets/reduce/reducer_jit.h"

#include <inttypes.h>

_Static_assert(sizeof(struct reducer_variant) == 9 * 4 + FUNCTION_MOST_OPERANDS + 8,
               "a variant is compared as bytes");

enum { FUNCTION_CODE, REDUCER_CODE };

enum {
    LOADS = 4,
    LONG_LINE = 256,      /* across memory */
    COSTLY = 32,          /* flops, which hide the latency of loads and would be slow to unroll */
    BYTES_IN_FLIGHT = 128 /* for each thread, at most */
};

struct reducer_variant reducer_variant_for(const struct values *values) {
    const struct function_walk *walk = &values->walk;
    const pld_internal_code *code = &walk->function->pld_code;
    struct reducer_variant variant = {values->along ? SOURCE_ALONG : SOURCE_ACROSS,
                                      .is_whole =
                                          values->along && (values->is_whole || walk->lines == 1),
                                      .is_long = !values->along && walk->lines >= LONG_LINE};
    int64_t widest = 4, bytes = 0;
    for (int k = 0; k < code->count; k++) {
        const enum walker_mode mode = walk->modes[k];
        const int64_t size = (int64_t)type_size(parameter_type(&code->parameters[k]));
        variant.modes[k] = (uint8_t)mode;
        if (!values->along && !walk->operands[k].line_stride) variant.repeated |= 1 << k;
        if (mode == WALKER_PACKED || mode == WALKER_STRIDED)
            widest = most_of(widest, size), bytes += size;
    }
    variant.pack = (int32_t)(16 / widest);
    while (!values->along && walk->width % variant.pack) variant.pack /= 2;
    variant.loads = values->flops >= COSTLY ? 1 : variant.pack * widest < 16 ? 2 * LOADS : LOADS;
    while (variant.loads > 1 && bytes * variant.loads * variant.pack > BYTES_IN_FLIGHT)
        variant.loads /= 2;
    return variant;
}

static void write_source(struct jit_source *source, const struct jit_request *request) {
    const struct reducer_variant *variant = request->variant;
    const pld_internal_code *function = request->codes[FUNCTION_CODE],
                            *reducer = request->codes[REDUCER_CODE];
    const pld_type type = (pld_type)variant->type;

    /* The user's code comes first, so that none of the names below can be mistaken for theirs. */
    if (reducer) jit_print_code(source, "pld_reducer", reducer);
    if (function) function_print(source, function, variant->modes);
    jit_print(source, "using Element = %s;\nusing Word = %s;\n", jit_type_name(type),
              type_size(type) == 4 ? "int32_t" : "int64_t");
    if (reducer)
        jit_print(
            source,
            "#define USERS_IDENTITY(op) int64_t(%" PRIu64 "UL)\n"
            "#define FROM_WORD(word) __builtin_bit_cast(Element, Word(word))\n"
            "#define USERS_COMBINE(op, a, b) "
            "__builtin_bit_cast(Word, Element(user::pld_reducer(FROM_WORD(a), FROM_WORD(b))))\n",
            (uint64_t)variant->identity);
    jit_print(source,
              "#define HAS_FUNCTION %d\n#define IS_ALONG %d\n#define IS_SMALL %d\n"
              "constexpr int IS_WHOLE = %d, VALUES_ARE_LONG = %d, VALUES_PACK = %d, VALUES_LOADS = "
              "%d, REPEATED = %d, "
              "FLIP = %d;\n",
              function != NULL, variant->source == SOURCE_ALONG,
              variant->source == SOURCE_SCATTER_SMALL, variant->is_whole, variant->is_long,
              variant->pack, variant->loads, variant->repeated, variant->flip);
    if (variant->source >= SOURCE_SCATTER_SMALL) {
        jit_include(source, "codelets/scatter/scatter_users.cuh");
        return;
    }
    jit_include(source, "codelets/reduce/reduce_skeleton.cuh");
    jit_print(source, "using Op = skeleton::Operator<method(%d), Element>;\n", variant->method);
    jit_include(source, variant->source == SOURCE_ROWS ? "codelets/reduce/reducer_rows.cuh"
                                                       : "codelets/reduce/reducer_jit.cuh");
}

struct jit_request reducer_request(struct reducer_variant *variant, struct rule rule,
                                   const pld_function *function) {
    struct jit_request request = {write_source, variant, sizeof *variant, {NULL}};
    if (function) request.codes[FUNCTION_CODE] = &function->pld_code;
    variant->method = (int32_t)rule.method, variant->type = (int32_t)rule.type,
    variant->flip = rule.flip;
    if (rule.method == USERS) {
        request.codes[REDUCER_CODE] = reducer_code(rule.users);
        variant->identity = reducer_empty(rule.users);
    }
    return request;
}

pld_status reducer_launch(struct reducer_variant variant, struct rule rule,
                          const pld_function *function, const char *name, struct jit_grid grid,
                          void **arguments, void *stream) {
    const struct jit_request request = reducer_request(&variant, rule, function);
    return jit_launch(&request, name, grid, arguments, stream);
}
