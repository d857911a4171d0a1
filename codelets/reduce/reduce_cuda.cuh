/* What the launchers of dense and sparse reductions share. */
#ifndef CODELETS_REDUCE_REDUCE_CUDA_CUH
#define CODELETS_REDUCE_REDUCE_CUDA_CUH

#include "codelets/common/launch.cuh"
#include "codelets/reduce/reduce_grid.cuh"
#include "codelets/reduce/reducer_jit.h"

#include <type_traits>

namespace skeleton {

/* Calls `function` with the Operator of a built-in rule. */
template <bool MAY_BE_EXACT = false, typename Function>
void with_operator(struct rule rule, Function function) {
    with_type(rule.type, [&](auto zero) {
        using T = decltype(zero);
#define RULE_ROW(METHOD, TERMS, integers, reals)            \
    if constexpr (std::is_integral_v<T> ? integers : reals) \
        if (rule.method == METHOD && rule.terms == TERMS)   \
            function(Operator<METHOD, T, TERMS>{rule.flip});
        BUILT_IN_RULES(RULE_ROW)
        if constexpr (MAY_BE_EXACT) {
            EXACT_RULES(RULE_ROW)
        }
#undef RULE_ROW
    });
}

/* For lines in memory, and a built-in rule. `extras` are the task's. */
size_t launch_lines_scratch(struct rule rule, const lines &x);
pld_status launch_lines(struct rule rule, const lines &x, const sink &to, const pld_tile *extras,
                        cudaStream_t stream);

/* Combines each of `count` runs of `length` partials. One long run may use FOLD_SCRATCH more
 * partials of `scratch`, if that is given. */
constexpr int64_t FOLD_SCRATCH = 1024;
pld_status launch_fold(struct rule rule, const partial *partials, int64_t count, int64_t length,
                       const sink &to, partial *scratch, cudaStream_t stream);

} // namespace skeleton

#endif
