/* The device source that applies a function to its operands; see function.h. */
#include "codelets/jit/function.h"
#include "codelets/jit/jit.h"

static bool is_element(uint8_t mode) { return mode != WALKER_WHOLE && mode != WALKER_NEAR; }

static void print_load(struct jit_source *source, const pld_internal_code *code,
                       const uint8_t *modes) {
    jit_print(source, "template <int N> struct Inputs {\n");
    for (int k = 0; k < code->count; k++)
        if (is_element(modes[k]))
            jit_print(source, "  operands::Pack<%s, N> pack_%d;\n",
                      jit_type_name(parameter_type(&code->parameters[k])), k);
    jit_print(source, "};\ntemplate <int N>\n"
                      "__forceinline__ Inputs<N> load(Index line, Index i) const { return {\n");
    for (int k = 0; k < code->count; k++)
        if (is_element(modes[k]))
            jit_print(source, "  operands::load<%s, %d, N>(all[%d], line, i),\n",
                      jit_type_name(parameter_type(&code->parameters[k])), modes[k], k);
    jit_print(source, "}; }\n");
}

static void print_apply(struct jit_source *source, int count, const uint8_t *modes) {
    jit_print(source, "template <int N");
    for (int k = 0; k < count; k++)
        if (modes[k] == WALKER_NEAR) jit_print(source, ", typename Centre%d", k);
    jit_print(source, ">\n__forceinline__ Result apply(const Inputs<N> &inputs, int e");
    for (int k = 0; k < count; k++)
        if (modes[k] == WALKER_NEAR) jit_print(source, ", const Centre%d &centre_%d", k, k);
    jit_print(source, ") const {\n  return user::pld_function(");
    for (int k = 0; k < count; k++) {
        if (k) jit_print(source, ", ");
        if (modes[k] == WALKER_NEAR)
            jit_print(source, "user::Near<Centre%d>{{centre_%d}}", k, k);
        else if (modes[k] == WALKER_WHOLE)
            jit_print(source, "all[%d].data", k);
        else
            jit_print(source, "inputs.pack_%d.elements[e]", k);
    }
    jit_print(source, ");\n}\n");
}

void function_print(struct jit_source *source, const pld_internal_code *code,
                    const uint8_t *modes) {
    jit_print_code(source, "pld_function", code);
    jit_include(source, "codelets/jit/function_operands.cuh");
    jit_print(source,
              "struct Function {\nusing Index = operands::Index;\nusing Result = %s;\n"
              "walker all[%d];\n",
              jit_type_name(parameter_type(&code->result)), FUNCTION_MOST_OPERANDS);
    print_load(source, code, modes);
    print_apply(source, code->count, modes);
    jit_print(source, "template <typename... Centres>\n"
                      "__forceinline__ Result at(Index line, Index i, const Centres &...centres) "
                      "const {\n  return apply(load<1>(line, i), 0, centres...);\n}\n};\n");
}
