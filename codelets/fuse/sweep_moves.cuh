/* The moves of a pass's kernel, for nvcc and NVRTC; see sweep.h. */
#ifndef CODELETS_FUSE_SWEEP_MOVES_CUH
#define CODELETS_FUSE_SWEEP_MOVES_CUH

#include "codelets/fuse/sweep.h"
#include "codelets/map/formulas.cuh"
#include "codelets/reduce/reduce_skeleton.cuh"

/* A kernel for one pass has only the types and the total of that pass, and so compiles sooner. */
#ifndef SWEEP_HAS_TYPE
#define SWEEP_HAS_TYPE(type) true
#define SWEEP_HAS_TOTAL(method, terms) true
#endif

namespace fused {

using skeleton::Index;
using skeleton::WARP;

#define EACH(k, count) _Pragma("unroll") for (int k = 0; k < (count); k++)

template <typename Word> struct alignas(16) Cell {
    static constexpr int SIZE = 16 / sizeof(Word);
    Word words[SIZE];

    template <typename T> __device__ __forceinline__ T get(int e) const {
        T element;
        memcpy(&element, &words[e], sizeof element);
        return element;
    }
    template <typename T> __device__ __forceinline__ void set(int e, T element) {
        Word word = 0;
        memcpy(&word, &element, sizeof element);
        words[e] = word;
    }
    static __device__ __forceinline__ Cell of(Word word) {
        Cell cell;
        EACH(e, SIZE) cell.words[e] = word;
        return cell;
    }
};

/* Addresses in shared memory are numbers: the compiler would lose sight of what a pointer points
 * into, and use slower instructions. */
template <typename T> __device__ __forceinline__ T &shared_at(unsigned address) {
    return *static_cast<T *>(__cvta_shared_to_generic(address));
}

__device__ __forceinline__ unsigned address_of_cell(unsigned cell) {
    extern __shared__ uint4 memory[];
    return unsigned(__cvta_generic_to_shared(memory)) + 16 * cell;
}

/* A thread's cells of one slot. */
template <typename Word> struct Cursor {
    unsigned at, step; /* in bytes */

    __device__ __forceinline__ Cell<Word> &next() {
        at += step;
        return shared_at<Cell<Word>>(at - step);
    }
};

/* A thread's part of a patch. Its cells lie `lanes` apart in the line. */
template <typename Word> struct Place {
    static constexpr int SIZE = Cell<Word>::SIZE;
    Index line, first; /* of the patch in the line */
    int width;         /* of that; 0 past the last line */
    int lane_bits, lane, cells;

    __device__ __forceinline__ int lanes() const { return 1 << lane_bits; }
    __device__ __forceinline__ Cursor<Word> cursor(int slot) const {
        if (slot & SLOT_IS_UNIFORM)
            return {address_of_cell(slot - SLOT_IS_UNIFORM + (threadIdx.x >> lane_bits)), 0};
        return {address_of_cell(slot + threadIdx.x), 16 * blockDim.x};
    }
    /* Element i of the line, whichever thread has it. */
    template <typename T> __device__ __forceinline__ T element(int slot, unsigned i) const {
        const Cursor<Word> own = cursor(slot);
        const unsigned cell = i / SIZE, further = (cell >> lane_bits) * own.step +
                                                  16 * ((cell & (lanes() - 1)) - lane) +
                                                  i % SIZE * sizeof(Word);
        return shared_at<T>(own.at + (own.step ? further : 0));
    }
    /* How many of the line's first so many cells are the thread's. */
    __device__ __forceinline__ int own_among(int count) const {
        return (count + lanes() - 1 - lane) >> lane_bits;
    }
    /* The elements in its last cell, if that is not whole; or else 0. */
    __device__ __forceinline__ int loose() const {
        return cells > own_among(width / SIZE) ? width % SIZE : 0;
    }
    /* How many of its cells the thread is to make. */
    __device__ __forceinline__ int share_of(int slot) const {
        return slot & SLOT_IS_UNIFORM ? !lane && width : cells;
    }
    __device__ __forceinline__ Index start(const walker &in) const {
        return line * in.line_stride + first * in.step;
    }
};

/* Calls `function` with a zero of the type, which fits a Word. */
template <typename Word, typename Function>
__device__ __forceinline__ void as_type(int type, Function function) {
#define TYPE_ROW(NAME, T, ...)                                       \
    if constexpr (sizeof(T) <= sizeof(Word) && SWEEP_HAS_TYPE(NAME)) \
        if (type == NAME) return function(T{});
    ELEMENT_TYPES(TYPE_ROW, )
#undef TYPE_ROW
}

/* Unrolled so that no test lies between the turns of a batch. */
template <int BATCH, typename Turn>
__device__ __forceinline__ void in_batches(int count, Turn turn) {
#pragma unroll 1
    for (; count >= BATCH; count -= BATCH) EACH(k, BATCH) turn();
#pragma unroll 1
    for (; count > 0; count--) turn();
}

/* ---- Memory */

template <typename T> __device__ __forceinline__ void begin_copy(unsigned to, const T *from) {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from),
                     "n"(sizeof(T))
                     : "memory");
#else
    shared_at<T>(to) = *from;
#endif
}

template <typename T> __device__ __forceinline__ void copy_out(T *to, unsigned from) {
    __builtin_assume(__isGlobal(to));
    *to = shared_at<T>(from);
}

__device__ __forceinline__ void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

/* Calls visit(byte, address) for the line's elements. Neighbouring threads get neighbouring ones.
 */
template <typename Bits, typename Word, typename Visit>
__device__ __forceinline__ void each_element(const walker &in, int slot, const Place<Word> &at,
                                             Visit visit) {
    constexpr int SIZE = Cell<Word>::SIZE;
    const int lanes = at.lanes();
    const Index step = in.step * lanes;
    Bits *address = static_cast<Bits *>(in.data) + at.start(in) + at.lane * in.step;
    Cursor<Word> cursor = at.cursor(slot);
    const unsigned byte_step = cursor.step ? lanes * sizeof(Word) : 0;
    unsigned byte = cursor.at - (cursor.step ? at.lane * (16 - sizeof(Word)) : 0);
    int left = at.width - at.lane;
#pragma unroll 2
    for (; left > (SIZE - 1) * lanes; left -= SIZE * lanes, byte += cursor.step)
        EACH(e, SIZE) visit(byte + e * byte_step, address), address += step;
#pragma unroll 1
    for (; left > 0; left -= lanes, byte += byte_step, address += step) visit(byte, address);
}

/* The same for whole cells, and then for what is left of the line. */
template <typename Word, typename Visit>
__device__ __forceinline__ void each_cell(const walker &in, int slot, const Place<Word> &at,
                                          Visit visit) {
    constexpr int SIZE = Cell<Word>::SIZE;
    Word *address =
        static_cast<Word *>(in.data) + at.line * in.line_stride + at.first + at.lane * SIZE;
    Cursor<Word> cursor = at.cursor(slot);
    in_batches<4>(at.own_among(at.width / SIZE), [&]() INLINED {
        visit(cursor.at, reinterpret_cast<uint4 *>(address));
        address += SIZE << at.lane_bits, cursor.at += cursor.step;
    });
#pragma unroll 1
    for (int e = 0; e < at.loose(); e++) visit(cursor.at + e * sizeof(Word), address + e);
}

template <typename Word, typename Visit>
__device__ __forceinline__ void each_in_memory(const walker &in, bool is_packed, int slot,
                                               const Place<Word> &at, Visit visit) {
    if (is_packed)
        each_cell(in, slot, at, visit);
    else if (sizeof(Word) == 8 && type_size(in.type) == 4)
        each_element<uint32_t>(in, slot, at, visit);
    else
        each_element<Word>(in, slot, at, visit);
}

template <typename Word>
__device__ __forceinline__ void load(const sweep &all, move move, int slot, const Place<Word> &at) {
    constexpr int SIZE = Cell<Word>::SIZE;
    const walker &from = all.operands[move.detail];
    Cursor<Word> to = at.cursor(slot);
    const auto widen = [](unsigned byte, const auto *address)
                           INLINED { shared_at<uint32_t>(byte) = *address; };
    if (from.data && to.step && from.type == PLD_U8) {
        each_element<uint8_t>(from, slot, at, widen);
    } else if (from.data && to.step && from.type == PLD_U16) {
        each_element<uint16_t>(from, slot, at, widen);
    } else if (from.data && to.step) {
        each_in_memory(from, all.packed >> move.detail & 1, slot, at,
                       [](unsigned byte, const auto *address)
                           INLINED { begin_copy(byte, address); });
    } else if (from.data && from.type == move.type && type_size(from.type) == sizeof(Word)) {
        if (at.share_of(slot)) EACH(e, SIZE)
        begin_copy(to.at + e * sizeof(Word), static_cast<const Word *>(from.data) + at.start(from));
    } else {
        Index i = at.start(from) + at.lane * SIZE * from.step;
#pragma unroll 1
        for (int c = at.share_of(slot); c > 0; c--, i += from.step * SIZE << at.lane_bits) {
            Cell<Word> &cell = to.next();
#pragma unroll 1
            for (int e = 0; e < SIZE; e++)
                cell.words[e] = Word(walker_get(&from, pld_type(move.type), i + e * from.step).i64);
        }
    }
}

template <typename Word>
__device__ __forceinline__ void store(const sweep &all, int operand, int slot, Place<Word> at) {
    const walker &to = all.operands[operand];
    const bool is_packed = all.packed >> operand & 1;
    if (!to.step) at.width = min(at.width, 1);
    if (!is_packed) __syncthreads();
    const auto put = [](unsigned byte, auto *address) INLINED { copy_out(address, byte); };
    if (to.type == PLD_U8)
        each_element<uint8_t>(to, slot, at, put);
    else if (to.type == PLD_U16)
        each_element<uint16_t>(to, slot, at, put);
    else
        each_in_memory(to, is_packed, slot, at, put);
    if (!is_packed) __syncthreads();
}

/* The thread's c-th cell of a streamed patch, in an operand's own memory. */
template <typename Word>
__device__ __forceinline__ Cell<Word> &in_memory(const walker &operand, const Place<Word> &at,
                                                 int c) {
    auto *cells = reinterpret_cast<Cell<Word> *>(static_cast<Word *>(operand.data) + at.first);
    __builtin_assume(__isGlobal(cells));
    return cells[c * SWEEP_USUAL_THREADS + threadIdx.x];
}

/* ---- Arithmetic. The result may take the place of an input. */

/* Several cells are made before any is stored, so that their loads overlap. */
template <int AT_ONCE, typename Word, typename Make>
__device__ __forceinline__ void make(int slot, const Place<Word> &at, Make make_cell) {
    Cursor<Word> to = at.cursor(slot);
    int left = at.share_of(slot);
#pragma unroll 1
    for (; AT_ONCE > 1 && left >= AT_ONCE; left -= AT_ONCE) {
        Cell<Word> cells[AT_ONCE];
        EACH(c, AT_ONCE) cells[c] = make_cell();
        EACH(c, AT_ONCE) to.next() = cells[c];
    }
#pragma unroll 1
    for (; left > 0; left--) {
        const Cell<Word> cell = make_cell();
        to.next() = cell;
    }
    if (!to.step) __syncthreads();
}

/* `third` has a condition's truths, or the first factor, and `fourth` the second. */
template <typename Op, typename T, typename Word>
__device__ __forceinline__ Cell<Word> apply_to(Cell<Word> x, const Cell<Word> &y,
                                               const Cell<Word> &third, const Cell<Word> &fourth,
                                               bool is_turned) {
    const T a = third.template get<T>(0), given = fourth.template get<T>(0);
    const T b = Op::outputs > 1 && is_turned ? -given : given;
    EACH(e, Cell<Word>::SIZE)
    x.set(e, Op::apply(x.template get<T>(e), y.template get<T>(e), a, b, third.words[e] != 0));
    return x;
}

template <typename To, typename From, typename Word>
__device__ __forceinline__ Cell<Word> converted(Cell<Word> x) {
    EACH(e, Cell<Word>::SIZE) {
        const From from = x.template get<From>(e);
        element value = {.i64 = 0};
        memcpy(&value, &from, sizeof from);
        value = convert(type_of<To>, type_of<From>, value);
        To to;
        memcpy(&to, &value, sizeof to);
        x.set(e, to);
    }
    return x;
}

template <typename T, typename Word> __device__ __forceinline__ Cell<Word> truths_of(Cell<Word> x) {
    EACH(e, Cell<Word>::SIZE) x.set(e, int{x.template get<T>(e) != 0});
    return x;
}

template <typename Op, typename T, typename Word>
__device__ __forceinline__ void apply(move move, const uint16_t *slots, const Place<Word> &at) {
    constexpr bool CHOOSES = Op::inputs > 2;
    constexpr int AT_ONCE = Op::flops < 8 ? 4 : 1;
    Cursor<Word> xs = at.cursor(slots[1]), ys = at.cursor(slots[2]),
                 truths = at.cursor(slots[CHOOSES ? 3 : 1]);
    const Cell<Word> a = Op::factors > 0 ? at.cursor(slots[3]).next() : Cell<Word>{},
                     b = Op::factors > 1 ? at.cursor(slots[4]).next() : Cell<Word>{};
    make<AT_ONCE>(slots[0], at, [&]() INLINED {
        const Cell<Word> x = xs.next(), y = Op::inputs > 1 ? ys.next() : x;
        return apply_to<Op, T>(x, y, CHOOSES ? truths.next() : a, b, move.detail & DETAIL_TURNED);
    });
}

template <typename Word, typename Function>
__device__ __forceinline__ void map_cells(const uint16_t *slots, const Place<Word> &at,
                                          Function of_cell) {
    Cursor<Word> xs = at.cursor(slots[1]);
    make<1>(slots[0], at, [&]() INLINED { return of_cell(xs.next()); });
}

} // namespace fused

#endif
