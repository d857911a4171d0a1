/* A pass gets a kernel of its own, compiled in the background, if it calls users' functions, or is
 * large and has runs of arithmetic or can be streamed. */
#include "codelets/fuse/pass_gpu.h"
#include "codelets/fuse/sweep_runs.h"
#include "codelets/jit/function.h"
#include "codelets/jit/jit.h"

#include <stdatomic.h>
#include <stdio.h>

_Static_assert((int)PASS_MOST_FUNCTIONS <= JIT_MOST_CODES, "a request holds them all");

enum {
    LARGE_PASS = 1 << 22,
    PATIENCE = 1 << 30
}; /* elements: of one, and of all before a compile */

static atomic_bool compiles_at_once;
static _Atomic int64_t launches, interpreted;

/* It has no padding, and ends with its last word. */
struct variant {
    uint32_t is_wide, has_rows, has_total, method, terms, streamed_cells;
    uint32_t types; /* a bit for each */
    struct moves moves;
};

/* A function may not be able to take what lies past the end of a line. */
static void print_call(struct jit_source *source, int number, const pld_internal_code *code) {
    jit_print(source,
              "if (move.detail == %d) {\nint left = at.width - at.lane * Cell<Word>::SIZE;\n",
              number);
    for (int k = 0; k < code->count; k++)
        jit_print(source,
                  parameter_kind(&code->parameters[k]) == PLD_INTERNAL_POINTER
                      ? "const void *p%d = all.operands[slots[%d]].data;\n"
                      : "auto p%d = at.cursor(slots[%d]);\n",
                  k, 1 + k);
    jit_print(source, "if (*slots & SLOT_IS_UNIFORM) left = Cell<Word>::SIZE;\n"
                      "make<1>(*slots, at, [&]() INLINED {\nCell<Word> out = {};\n");
    for (int k = 0; k < code->count; k++)
        if (parameter_kind(&code->parameters[k]) != PLD_INTERNAL_POINTER)
            jit_print(source, "const Cell<Word> c%d = p%d.next();\n", k, k);
    jit_print(source, "EACH(e, Cell<Word>::SIZE) if (e < left) out.set(e, user::pld_function_%d(",
              number);
    for (int k = 0; k < code->count; k++) {
        if (k) jit_print(source, ", ");
        if (parameter_kind(&code->parameters[k]) == PLD_INTERNAL_POINTER)
            jit_print(source, "p%d", k);
        else
            jit_print(source, "c%d.get<%s>(e)", k,
                      jit_type_name(parameter_type(&code->parameters[k])));
    }
    jit_print(source, "));\nleft -= Cell<Word>::SIZE << at.lane_bits;\nreturn out;\n});\n}\n");
}

static void write_pass(struct jit_source *source, const struct jit_request *request) {
    const struct variant *variant = request->variant;
    for (int k = 0; k < JIT_MOST_CODES && request->codes[k]; k++) {
        char name[32];
        snprintf(name, sizeof name, "pld_function_%d", k);
        jit_print_code(source, name, request->codes[k]);
    }
    jit_print(source,
              "#define SWEEP_HAS_TYPE(type) bool(%uU >> type & 1)\n"
              "#define SWEEP_HAS_TOTAL(method, terms) (method == %u && terms == %u)\n",
              variant->types, variant->method, variant->terms);
    jit_include(source, "codelets/fuse/sweep.cuh");
    jit_print(
        source,
        "using namespace fused;\nusing Word = uint%d_t;\nstruct Repertoire {\n"
        "static __forceinline__ int do_run(const sweep &all, int word, const Place<Word> &at) {\n",
        variant->is_wide ? 64 : 32);
    const uint32_t formulas = moves_print_runs(source, &variant->moves);
    jit_print(
        source,
        "}\nstatic constexpr uint32_t FORMULAS = %uU;\n"
        "static constexpr bool HAS_ROWS = %u, HAS_TOTAL = %u;\n"
        "static __forceinline__ void call(const sweep &all, move move, const uint16_t *slots, "
        "const Place<Word> &at) {\n",
        formulas, variant->has_rows, variant->has_total);
    for (int k = 0; k < JIT_MOST_CODES && request->codes[k]; k++)
        print_call(source, k, request->codes[k]);
    jit_print(source,
              "}\nstatic constexpr int STREAMED_CELLS = %u;\n"
              "static __forceinline__ void stream(const sweep &all, const Place<Word> &at, "
              "partial &total, partial &far) {\n",
              variant->streamed_cells);
    if (variant->streamed_cells)
        moves_print_stream(source, &variant->moves,
                           (struct rule){variant->method, .terms = variant->terms});
    jit_print(source,
              "}\n};\nextern \"C\" SWEEP_KERNEL(Repertoire)\n"
              "pass(const READ_IN_PLACE sweep all) { run_sweep<Repertoire, Word>(all); }\n");
}

static struct jit_request request_for(struct variant *variant, const struct pass *pass,
                                      const struct sweep_launch *launch) {
    const size_t bytes = (size_t)launch->sweep.word_count * sizeof *launch->words;
    const struct rule rule =
        pass->total ? rule_of(pass->total_tiles, pass->total) : (struct rule){0};
    *variant = (struct variant){launch->is_wide,
                                pass->has_rows,
                                pass->total != NULL,
                                rule.method,
                                rule.terms,
                                (uint32_t)launch->streamed_cells,
                                .moves.count = launch->sweep.word_count};
    for (int i = 0; i < pass->count; i++) variant->types |= 1U << pass->code[i].type;
    memcpy(variant->moves.words, launch->words, bytes);
    struct jit_request request = {
        write_pass, variant, offsetof(struct variant, moves.words) + bytes, {0}};
    for (int k = 0; k < pass->function_count; k++) request.codes[k] = &pass->functions[k]->pld_code;
    return request;
}

pld_status pass_compile(struct pass *pass, int architecture) {
    struct sweep_launch launch;
    struct variant variant;
    if (!sweep_plan(&launch, pass, pass->has_rows ? SWEEP_MOST_THREADS : 0))
        return kernel_fail(PLD_E_ARGUMENT, "the pass does not suit a GPU");
    const struct jit_request request = request_for(&variant, pass, &launch);
    return jit_compile(&request, architecture);
}

void pass_compile_at_once(void) { compiles_at_once = true; }
int64_t pass_compiled_launches(void) { return launches; }

enum pass_outcome pass_jit(const struct pass *pass, struct sweep_launch *launch, void *stream) {
    const int64_t size = pass->lines * pass->width;
    const bool is_hot = compiles_at_once ||
                        (size >= LARGE_PASS && atomic_fetch_add(&interpreted, size) >= PATIENCE);
    if (!pass->function_count && !is_hot) return PASS_DECLINED;
    struct variant variant;
    const struct jit_request request = request_for(&variant, pass, launch);
    if (!pass->function_count && !variant.streamed_cells && !moves_have_a_run(&variant.moves))
        return PASS_DECLINED;
    if (!compiles_at_once && !jit_is_at_hand(&request)) return PASS_NOT_YET;
    struct sweep_launch streamed;
    if (variant.streamed_cells) {
        sweep_plan_stream(&streamed, pass);
        streamed.sweep.rule = launch->sweep.rule, streamed.sweep.to = launch->sweep.to;
        launch = &streamed;
    }
    const struct jit_grid grid = {{launch->blocks}, {launch->threads}, launch->shared_bytes};
    if (jit_launch(&request, "pass", grid, (void *[]){&launch->sweep}, stream)) {
        kernel_take_reason();
        return PASS_DECLINED;
    }
    launches++;
    return PASS_RAN;
}
