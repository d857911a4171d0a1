/* Launches a pass on a GPU. */
#include "codelets/common/launch.cuh"
#include "codelets/fuse/pass_gpu.h"
#include "codelets/fuse/sweep.cuh"
#include "codelets/reduce/reduce_grid.cuh"

namespace {

static_assert(SWEEP_MOST_THREADS == skeleton::THREADS);

template <bool ROWS> struct BuiltIn {
    static constexpr uint32_t FORMULAS = ~0U;
    static constexpr bool HAS_ROWS = ROWS, HAS_TOTAL = true;
    static constexpr int STREAMED_CELLS = 0;
    template <typename Place>
    static __device__ void call(const sweep &, move, const uint16_t *, const Place &) {}
    template <typename Place> static __device__ int do_run(const sweep &, int word, const Place &) {
        return word;
    }
};

template <typename Word, bool ROWS>
SWEEP_KERNEL(BuiltIn<ROWS>)
interpret(const READ_IN_PLACE sweep all) {
    fused::run_sweep<BuiltIn<ROWS>, Word>(all);
}

template <bool ROWS> auto kernel_for(bool is_wide) {
    return is_wide ? interpret<uint64_t, ROWS> : interpret<uint32_t, ROWS>;
}

/* Those that reduce_along would have for the pass's sums of rows; -1 if they differ, or it would
 * cut the rows. */
int64_t row_lanes(const pass *pass) {
    int64_t lanes = 0, of_sums = 0;
    for (const instruction *at = pass->code; at < pass->code + pass->count; at++) {
        if (at->kind != DO_ROWS) continue;
        const int64_t pack = 16 / type_size(rule_of_rows(pass, at).type);
        const auto grid =
            skeleton::grid_along(pass->lines, pass->width, pack * skeleton::USUAL_LOADS);
        lanes = int64_t{1} << grid.lane_bits;
        if (at->which != REAL_SUM) continue;
        if (grid.segments > 1 || (of_sums && of_sums != lanes)) return -1;
        of_sums = lanes;
    }
    return of_sums ? of_sums : lanes;
}

} // namespace

pass_outcome pass_cuda(pass *pass, const pld_tile *extras, void *stream) {
    sweep_launch launch;
    const int64_t lanes = row_lanes(pass);
    if (lanes < 0 || !sweep_plan(&launch, pass, lanes)) return PASS_DECLINED;
    if (pass->total) {
        launch.sweep.rule = rule_of(pass->total_tiles, pass->total);
        launch.sweep.to = sink_of(pass->total_tiles, pass->total);
        launch.sweep.to.ticket = extras[TILE_TICKET].data;
    }
    const pass_outcome compiled = pass_jit(pass, &launch, stream);
    if (compiled == PASS_RAN || pass->function_count) return compiled;
    const auto kernel = (pass->has_rows ? kernel_for<true> : kernel_for<false>)(launch.is_wide);
    if (!launch_allow_shared(reinterpret_cast<const void *>(kernel), launch.shared_bytes))
        return PASS_DECLINED;
    launcher(kernel, launch.blocks, launch.threads, launch.shared_bytes, stream)(launch.sweep);
    return cudaGetLastError() ? PASS_DECLINED : PASS_RAN;
}
