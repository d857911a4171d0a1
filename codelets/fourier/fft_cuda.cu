/* Transforms by cuFFT, which is large and so is loaded at first use. Plans have no work areas of
 * their own: they use the task's scratch, which the device's allowance counts. */
#include "codelets/common/launch.cuh"
#include "codelets/common/toolkit.h"
#include "codelets/fourier/fft.h"
#include "codelets/fourier/plans.h"

#include <cufft.h>
#include <dlfcn.h>
#include <mutex>
#include <stdio.h>

namespace {

// clang-format off
#define CUFFT_CALLS(X) \
    X(Create) X(Destroy) X(SetAutoAllocation) X(MakePlanMany64) X(SetStream) X(SetWorkArea) \
    X(ExecC2C) X(ExecR2C) X(ExecC2R) X(ExecZ2Z) X(ExecD2Z) X(ExecZ2D)
// clang-format on

/* The plans' lock guards the loading. */
struct {
#define MEMBER(name) decltype(&cufft##name) name;
    CUFFT_CALLS(MEMBER)
#undef MEMBER
    bool is_loaded;
} cufft;

pld_status load() {
    static thread_local char why[256];
    if (cufft.is_loaded) return PLD_OK;
    void *library = toolkit_open("libcufft.so", CUFFT_VER_MAJOR);
#define FIND(name) \
    &&(cufft.name = reinterpret_cast<decltype(cufft.name)>(dlsym(library, "cufft" #name)))
    cufft.is_loaded = library CUFFT_CALLS(FIND);
#undef FIND
    if (cufft.is_loaded) return PLD_OK;
    snprintf(why, sizeof why, "cuFFT cannot be loaded: %s", dlerror());
    return kernel_fail(PLD_E_CONFIG, why);
}

pld_status status_of(cufftResult result) {
    static thread_local char why[64];
    const pld_status launched = launch_status();
    if (result == CUFFT_ALLOC_FAILED)
        return kernel_fail(PLD_E_MEMORY, "the GPU has no room for cuFFT's plan");
    if (!result) return launched;
    snprintf(why, sizeof why, "cuFFT gave the error %d", int(result));
    return kernel_fail(PLD_E_EXECUTION, why);
}

/* A plan's key. A distance is from one transform of the batch to the next, or 0 if they are packed.
 */
enum { TYPE, LENGTHS, STRIDE = LENGTHS + FFT_MOST_AXES, BATCH, FROM_DISTANCE, TO_DISTANCE };

cufftHandle handle_of(const plan *made) {
    return cufftHandle(reinterpret_cast<intptr_t>(made->handle));
}

void destroy(const plan *made) {
    cudaSetDevice(made->device);
    cufft.Destroy(handle_of(made));
}

pld_status make(plan *made, const void *context) {
    if (const pld_status status = load()) return status;
    const auto *how = static_cast<const fft_argument *>(context);
    const int64_t *key = made->key;
    long long lengths[FFT_MOST_AXES], extents[FFT_MOST_AXES];
    int rank = 0;
    for (int axis = 0; axis < FFT_MOST_AXES; axis++)
        if (how->lengths[axis] > 1 || axis == FFT_LAST)
            lengths[rank] = how->lengths[axis], extents[rank++] = fft_extent(how, axis);
    long long *from = how->kind == FFT_TO_REAL ? extents : lengths,
              *to = how->kind == FFT_FROM_REAL ? extents : lengths;
    if (!key[FROM_DISTANCE]) from = to = nullptr;
    cufftHandle handle = 0;
    cufftResult result = cufft.Create(&handle);
    if (result) return status_of(result);
    result = cufft.SetAutoAllocation(handle, false);
    if (!result)
        result = cufft.MakePlanMany64(handle, rank, lengths, from, key[STRIDE], key[FROM_DISTANCE],
                                      to, key[STRIDE], key[TO_DISTANCE], cufftType(key[TYPE]),
                                      key[BATCH], &made->work_bytes);
    const pld_status status = status_of(result);
    if (status) cufft.Destroy(handle);
    made->handle = reinterpret_cast<void *>(intptr_t{handle}); // NOLINT(performance-no-int-to-ptr)
    made->destroy = destroy;
    return status;
}

cufftType type_for(const fft_argument &how, bool is_single) {
    if (how.kind == FFT_FROM_REAL) return is_single ? CUFFT_R2C : CUFFT_D2Z;
    if (how.kind == FFT_TO_REAL) return is_single ? CUFFT_C2R : CUFFT_Z2D;
    return is_single ? CUFFT_C2C : CUFFT_Z2Z;
}

/* The batch is the rows; or if there is an inner axis, that, and each row is a call. */
plan wanted_for(const pld_tile &out, const pld_tile &x, const fft_argument &how) {
    plan wanted = {};
    cudaGetDevice(&wanted.device);
    int64_t *key = wanted.key;
    key[TYPE] = type_for(how, type_of_parts(out.type) == PLD_F32);
    for (int axis = 0; axis < FFT_MOST_AXES; axis++) key[LENGTHS + axis] = how.lengths[axis];
    key[STRIDE] = how.inner, key[BATCH] = how.inner > 1 ? how.inner : out.rows;
    if (how.inner > 1)
        key[FROM_DISTANCE] = key[TO_DISTANCE] = 1;
    else if (out.rows > 1 && (x.row_stride != x.columns || out.row_stride != out.columns))
        key[FROM_DISTANCE] = x.row_stride, key[TO_DISTANCE] = out.row_stride;
    return wanted;
}

/* Converts to whatever pointer a routine takes. */
struct Pointer {
    void *data;
    template <typename T> operator T *() const { return static_cast<T *>(data); }
};

cufftResult execute(const plan *made, Pointer from, Pointer to, int direction) {
    const cufftHandle handle = handle_of(made);
    switch (made->key[TYPE]) {
    case CUFFT_C2C: return cufft.ExecC2C(handle, from, to, direction);
    case CUFFT_Z2Z: return cufft.ExecZ2Z(handle, from, to, direction);
    case CUFFT_R2C: return cufft.ExecR2C(handle, from, to);
    case CUFFT_D2Z: return cufft.ExecD2Z(handle, from, to);
    case CUFFT_C2R: return cufft.ExecC2R(handle, from, to);
    default: return cufft.ExecZ2D(handle, from, to);
    }
}

void *row_of(const pld_tile &tile, int64_t row) {
    return static_cast<char *>(tile.data) + row * tile.row_stride * int64_t(type_size(tile.type));
}

pld_status execute_rows(const plan *made, const pld_tile *tiles, const fft_argument &how,
                        void *work, cudaStream_t stream) {
    static std::mutex lock; /* a plan holds its stream and its work area */
    const std::lock_guard<std::mutex> guard(lock);
    cufftResult result = cufft.SetStream(handle_of(made), stream);
    if (!result && made->work_bytes) result = cufft.SetWorkArea(handle_of(made), work);
    for (int64_t row = 0; row < (how.inner > 1 ? tiles->rows : 1) && !result; row++)
        result = execute(made, {row_of(tiles[FFT_X], row)}, {row_of(tiles[FFT_OUT], row)},
                         how.kind == FFT_FORWARD ? CUFFT_FORWARD : CUFFT_INVERSE);
    return status_of(result);
}

/* Where the last index is 0 or half the length, a spectrum of real numbers is its own conjugate
 * mirror image. FFTW and NumPy ignore what departs from that, and cuFFT's result would be
 * undefined. */
template <typename Complex>
__global__ void symmetrise(pld_tile x, fft_argument how, int64_t count) {
    const int64_t thread = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    const int64_t tall = how.lengths[0], wide = how.lengths[1], length = how.lengths[FFT_LAST];
    if (thread >= count || (thread % 2 && length % 2)) return;
    const int64_t own = thread / 2 % (tall * wide), row = thread / 2 / (tall * wide);
    const int64_t mirror = (tall - own / wide) % tall * wide + (wide - own % wide) % wide;
    if (mirror < own) return;
    Complex *plane =
        static_cast<Complex *>(x.data) + row * x.row_stride + thread % 2 * (length / 2);
    Complex &a = plane[own * (length / 2 + 1)], &b = plane[mirror * (length / 2 + 1)];
    const Complex mean = {a.real / 2 + b.real / 2,
                          own == mirror ? 0 : a.imaginary / 2 - b.imaginary / 2};
    b = {mean.real, -mean.imaginary};
    a = mean;
}

void launch_symmetrise(const pld_tile &x, const fft_argument &how, cudaStream_t stream) {
    constexpr int THREADS = 256;
    const int64_t count = 2 * x.rows * how.lengths[0] * how.lengths[1];
    launcher(x.type == PLD_C64 ? symmetrise<complex_64> : symmetrise<complex_128>,
             unsigned(divide_up(count, THREADS)), THREADS, 0, stream)(x, how, count);
}

} // namespace

/* Only a plan says what it needs, and only the GPU's thread can make one. This is what cuFFT's
 * manual says that it may take. */
size_t fft_cuda_scratch(const pld_tile *tiles, const void *argument) {
    constexpr int64_t MOST_EXTRA_BYTES = int64_t{2} << 30;
    const auto &how = *static_cast<const fft_argument *>(argument);
    const pld_tile &complex = tiles[how.kind == FFT_TO_REAL ? FFT_X : FFT_OUT];
    const int64_t bytes =
        (how.inner > 1 ? 1 : complex.rows) * complex.columns * int64_t(type_size(complex.type));
    bool is_smooth = true;
    for (const int64_t length : how.lengths) is_smooth = is_smooth && fft_is_smooth(length);
    return size_t(is_smooth ? bytes
                            : least_of(FFT_ROUGH_WORKSPACE * bytes, bytes + MOST_EXTRA_BYTES));
}

pld_status fft_cuda(const pld_tile *tiles, const void *argument, void *untyped_stream) {
    const auto &how = *static_cast<const fft_argument *>(argument);
    const auto stream = static_cast<cudaStream_t>(untyped_stream);
    const plan wanted = wanted_for(tiles[FFT_OUT], tiles[FFT_X], how);
    plan *made = nullptr;
    if (const pld_status status = plan_borrow(&made, &wanted, make, &how)) return status;
    const bool fits = int64_t(made->work_bytes) <=
                      most_of(int64_t(fft_cuda_scratch(tiles, argument)), KERNEL_CHEAP_SCRATCH);
    void *work = tiles[FFT_OPERANDS + TILE_SCRATCH].data;
    pld_status status = PLD_OK;
    if (!fits && cudaMallocAsync(&work, made->work_bytes, stream)) {
        cudaGetLastError();
        status = kernel_fail(PLD_E_MEMORY, "the GPU has no room for cuFFT's work area");
    } else {
        if (how.kind == FFT_TO_REAL) launch_symmetrise(tiles[FFT_X], how, stream);
        status = execute_rows(made, tiles, how, work, stream);
        if (!fits) cudaFreeAsync(work, stream);
    }
    plan_return(made);
    return status;
}
