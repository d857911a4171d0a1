/* For NVRTC, after the constants of reducer_jit.c: scattering with a user's reducer. */
#include "codelets/scatter/scatter_collect.cuh"

using namespace collecting;

struct Users {
    static constexpr pld_type TYPE = type_of<Word>;
    static constexpr pld_type BIN = TYPE; /* the low half of a bin, if narrow */
    static constexpr bool IS_SUM = false, IS_SCALED = false, NEEDS_BINS = false;
    static constexpr int DEPTH = 2; /* more would be slow to compile */

    static __forceinline__ int64_t combine(int64_t a, int64_t b) { return USERS_COMBINE(, a, b); }
};

extern "C" __global__ __launch_bounds__(THREADS, USERS_BLOCKS) void collect_terms(Scratch *scratch,
                                                                                  scatter job,
                                                                                  int bins) {
    if constexpr (IS_SMALL)
        collect_small<Users>(scratch, job, bins);
    else
        collect_large<Users>(scratch, job);
}

#if IS_SMALL
extern "C" __global__ void settle_bins(const Scratch *scratch, scatter job, int bins) {
    if (scratch->bad != NO_BAD_INDEX) return;
#pragma unroll 1
    for (int64_t bin = thread_index(); bin < bins; bin += thread_count()) {
        const int64_t at = place_of(&job, bin), word = scratch->bins[bin];
        if (word != job.empty)
            set_word_at(Users::TYPE, job.out.data, at,
                        Users::combine(word_at(Users::TYPE, job.out.data, at), word));
    }
}
#endif
