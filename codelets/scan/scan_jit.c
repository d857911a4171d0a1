/* scan_skeleton.cuh and scan_rows.cuh with the user's reducer. One kernel serves all strides. */
#include "codelets/jit/jit.h"
#include "codelets/scan/scan.h"

static const bool of_rows[] = {false, true}; /* the variants */

static void write_scan(struct jit_source *source, const struct jit_request *request) {
    const bool is_of_rows = *(const bool *)request->variant;
    jit_print_code(source, "pld_reducer", request->codes[0]);
    jit_include(source,
                is_of_rows ? "codelets/scan/scan_rows.cuh" : "codelets/scan/scan_skeleton.cuh");
    jit_print(source,
              "struct Op {\n"
              "  using Element = %s;\n"
              "  using State = Element;\n"
              "  static constexpr bool WIDENS = false;\n"
              "  State lift(Element x) const { return x; }\n"
              "  State take(State a, Element x) const { return user::pld_reducer(a, x); }\n"
              "  State combine(State a, State b) const { return user::pld_reducer(a, b); }\n"
              "  Element lower(State a) const { return a; }\n"
              "};\n"
              "extern \"C\" __global__ void __launch_bounds__(SCAN_THREADS, SCAN_BLOCKS)\n"
              "scan(const scan%s_launch launch) { scanning::scan%s(Op{}, launch); }\n",
              jit_type_name(parameter_type(&request->codes[0]->result)), is_of_rows ? "_rows" : "",
              is_of_rows ? "_rows" : "");
}

static struct jit_request request_for(const pld_reducer *op, bool is_of_rows) {
    return (struct jit_request){write_scan, &of_rows[is_of_rows], sizeof(bool), {reducer_code(op)}};
}

static pld_status launch_as(struct jit_request request, void *launch, unsigned blocks,
                            void *stream) {
    return jit_launch(&request, "scan",
                      (struct jit_grid){.blocks = {blocks}, .threads = {SCAN_THREADS}},
                      (void *[]){launch}, stream);
}

pld_status scan_jit(const pld_reducer *op, struct scan_launch *launch, unsigned blocks,
                    void *stream) {
    return launch_as(request_for(op, false), launch, blocks, stream);
}

pld_status scan_rows_jit(const pld_reducer *op, struct scan_rows_launch *launch, unsigned blocks,
                         void *stream) {
    return launch_as(request_for(op, true), launch, blocks, stream);
}

pld_status scan_compile(const pld_reducer *op, int architecture) {
    const struct jit_request requests[] = {request_for(op, false), request_for(op, true)};
    const pld_status status = jit_compile(&requests[0], architecture);
    return status ? status : jit_compile(&requests[1], architecture);
}
