/* How a kernel from NVRTC reads a function's operands. */
#ifndef CODELETS_JIT_FUNCTION_OPERANDS_CUH
#define CODELETS_JIT_FUNCTION_OPERANDS_CUH

#include "codelets/common/walker.h"

namespace operands {

using Index = long long;

template <typename T, int N> struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Pack {
    T elements[N];
};

template <typename T> __forceinline__ T from_index(Index index) { return T(index); }
template <> __forceinline__ int from_index(Index index) {
    return int(min(index, Index{INT32_MAX}));
}

template <typename T, int MODE, int N>
__forceinline__ Pack<T, N> load(const walker &from, Index line, Index i) {
    const T *data = static_cast<const T *>(from.data) + line * from.line_stride;
    if constexpr (MODE == WALKER_PACKED) return *reinterpret_cast<const Pack<T, N> *>(data + i);
    Pack<T, N> pack;
#pragma unroll
    for (int e = 0; e < N; e++) {
        if constexpr (MODE == WALKER_STRIDED) pack.elements[e] = data[(i + e) * from.step];
        if constexpr (MODE == WALKER_SAME) pack.elements[e] = *data;
        if constexpr (MODE == WALKER_CONSTANT) memcpy(&pack.elements[e], &from.value, sizeof(T));
        if constexpr (MODE == WALKER_INDEX)
            pack.elements[e] =
                from_index<T>(from.value.i64 + line * from.line_stride + (i + e) * from.step);
    }
    return pack;
}

} // namespace operands

#endif
