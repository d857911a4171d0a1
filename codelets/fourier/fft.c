/* On CPUs a transform is one pass for each axis, in which a team shares the lines and FFTW does
 * each. Lines that lie across memory are gathered into a buffer, several side by side, so that
 * whole cache lines are used. FFTW's own plans for several axes are as fast only after seconds of
 * trials. */
#include "codelets/common/prefetch.h"
#include "codelets/fourier/fftw.h"

#include <omp.h>

enum { RUN_BYTES = 256, BUFFER_BYTES = 256 << 10, ROWS_AHEAD = 8 };

/* One side of a pass. All is in bytes, but for the length. */
struct side {
    char *data;
    int64_t size, length, row_bytes;
};

/* A group is `stride` neighbouring lines, and a job takes up to `width` of those. */
struct pass {
    struct side from, to;
    enum fft_kind kind;
    int64_t length, stride, width, pitch;
    int64_t groups_in_row, jobs_in_group, jobs;
    struct plan *plan;
};

struct passes {
    int count, threads;
    int64_t buffer_bytes; /* each thread has two */
    struct pass each[FFT_MOST_AXES];
};

static struct side side_of(const pld_tile *tile, int64_t length) {
    const int64_t size = (int64_t)type_size(tile->type);
    return (struct side){tile->data, size, length, tile->row_stride * size};
}

static struct pass pass_along(const struct fft_argument *how, int axis, const pld_tile *from,
                              const pld_tile *to) {
    const bool is_real = fft_is_real(how) && axis == FFT_LAST;
    const bool is_forward = how->kind == FFT_FORWARD || how->kind == FFT_FROM_REAL;
    const int64_t length = how->lengths[axis], extent = fft_extent(how, axis);
    struct pass pass = {side_of(from, type_is_real(from->type) ? length : extent),
                        side_of(to, type_is_real(to->type) ? length : extent),
                        is_real      ? (enum fft_kind)how->kind
                        : is_forward ? FFT_FORWARD
                                     : FFT_BACKWARD,
                        length,
                        how->inner,
                        .groups_in_row = 1};
    for (int other = 0; other < FFT_MOST_AXES; other++)
        if (other != axis)
            *(other < axis ? &pass.groups_in_row : &pass.stride) *= fft_extent(how, other);
    const int64_t size = most_of(pass.from.size, pass.to.size);
    /* An odd number of cache lines apart, the buffer's lines do not compete for a place in the
     * cache. */
    pass.pitch = (divide_up(extent * size, CACHE_LINE) | 1) * CACHE_LINE;
    pass.width =
        most_of(1, least_of(least_of(pass.stride, RUN_BYTES / size), BUFFER_BYTES / pass.pitch));
    pass.jobs_in_group = divide_up(pass.stride, pass.width);
    pass.jobs = to->rows * pass.groups_in_row * pass.jobs_in_group;
    return pass;
}

/* The fastest axis goes first, unless it gives the real numbers. */
static struct passes passes_of(const pld_tile *tiles, const struct fft_argument *how, int threads) {
    const pld_tile *out = &tiles[FFT_OUT], *x = &tiles[FFT_X];
    const bool is_to_real = how->kind == FFT_TO_REAL;
    struct passes passes = {.threads = 1};
    for (int i = 0; i < FFT_MOST_AXES; i++) {
        const int axis = is_to_real ? i : FFT_LAST - i;
        if (axis != FFT_LAST && how->lengths[axis] == 1) continue;
        const struct pass pass = pass_along(how, axis, is_to_real || axis == FFT_LAST ? x : out,
                                            is_to_real && axis != FFT_LAST ? x : out);
        passes.each[passes.count++] = pass;
        passes.threads = (int)most_of(passes.threads, least_of(threads, pass.jobs));
        passes.buffer_bytes = most_of(passes.buffer_bytes, pass.width * pass.pitch);
    }
    return passes;
}

static char *line_at(const struct pass *pass, const struct side *side, int64_t group,
                     int64_t line) {
    return side->data + group / pass->groups_in_row * side->row_bytes +
           (group % pass->groups_in_row * side->length * pass->stride + line) * side->size;
}

SIMD_BODY void move_sized(const struct pass *pass, char *lines, char *buffer, int64_t count,
                          int64_t size, bool gathers) {
    const int64_t step = pass->stride * size, pitch = pass->pitch, length = pass->length;
    for (int64_t i = 0; i < length; i++, lines += step, buffer += size) {
        if (gathers) prefetch(lines, ROWS_AHEAD * step, count * size);
        for (int64_t k = 0; k < count; k++)
            memcpy(gathers ? buffer + k * pitch : lines + k * size,
                   gathers ? lines + k * size : buffer + k * pitch, (size_t)size);
    }
}

SIMD_BODY void move_lines(const struct pass *pass, char *lines, char *buffer, int64_t count,
                          bool gathers) {
    if (pass->from.size == sizeof(struct complex_64))
        move_sized(pass, lines, buffer, count, sizeof(struct complex_64), gathers);
    else
        move_sized(pass, lines, buffer, count, sizeof(struct complex_128), gathers);
}

static void run_job(const struct pass *pass, int64_t job, char *before, char *after) {
    const int64_t group = job / pass->jobs_in_group,
                  first = job % pass->jobs_in_group * pass->width;
    char *from = line_at(pass, &pass->from, group, first),
         *to = line_at(pass, &pass->to, group, first);
    if (pass->stride > 1) {
        const int64_t count = least_of(pass->width, pass->stride - first);
        move_lines(pass, from, before, count, true);
        for (int64_t k = 0; k < count; k++)
            fftw_run(pass->plan, before + k * pass->pitch, after + k * pass->pitch);
        move_lines(pass, to, after, count, false);
        return;
    }
    if (from == to || (uintptr_t)from % FFTW_ALIGNMENT)
        from = memcpy(before, from, (size_t)(pass->from.length * pass->from.size));
    const bool is_aligned = (uintptr_t)to % FFTW_ALIGNMENT == 0;
    fftw_run(pass->plan, from, is_aligned ? to : after);
    if (!is_aligned) memcpy(to, after, (size_t)(pass->to.length * pass->to.size));
}

/* The passes along the last two axes go plane by plane if there are enough, while each is in a
 * cache. */
static void run_passes(const struct passes *passes, int64_t planes, char *scratch) {
    const bool is_to_real = passes->each[passes->count - 1].kind == FFT_TO_REAL;
    const int pair = passes->count < 2 || planes < 4L * passes->threads ? -1
                     : is_to_real                                       ? passes->count - 2
                                                                        : 0;
#pragma omp parallel num_threads(passes->threads) if (passes->threads > 1)
    {
        char *before = scratch + 2 * passes->buffer_bytes * omp_get_thread_num(),
             *after = before + passes->buffer_bytes;
        for (int i = 0, together; i < passes->count; i += together) {
            together = i == pair ? 2 : 1;
            const int64_t shares = i == pair ? planes : passes->each[i].jobs;
#pragma omp for schedule(guided)
            for (int64_t share = 0; share < shares; share++)
                for (const struct pass *pass = &passes->each[i]; pass < &passes->each[i + together];
                     pass++)
                    for (int64_t each = pass->jobs / shares, job = share * each;
                         job < (share + 1) * each; job++)
                        run_job(pass, job, before, after);
        }
    }
}

static size_t fft_scratch(const pld_tile *tiles, const void *argument, int threads) {
    const struct passes passes = passes_of(tiles, argument, threads);
    return (size_t)(2 * passes.buffer_bytes * passes.threads);
}

static pld_status fft_cpu(const pld_tile *tiles, const void *argument) {
    const struct fft_argument *how = argument;
    struct passes passes = passes_of(tiles, how, omp_get_max_threads());
    char *scratch = tiles[FFT_OPERANDS + TILE_SCRATCH].data;
    pld_status status = PLD_OK;
    for (struct pass *pass = passes.each; pass < passes.each + passes.count && !status; pass++)
        status = fftw_borrow(&pass->plan, type_of_parts(tiles->type) == PLD_F32, pass->kind,
                             pass->length, scratch, scratch + passes.buffer_bytes);
    if (!status)
        run_passes(&passes, how->lengths[1] > 1 ? tiles->rows * how->lengths[0] : 0, scratch);
    for (int i = 0; i < passes.count; i++) plan_return(passes.each[i].plan);
    return status;
}

/* cuFFT makes its plans with calls that no CUDA graph can hold. */
const struct kernel fft_kernel = {.name = "the Fourier transform",
                                  .cpu = fft_cpu,
                                  .cuda = IF_CUDA(fft_cuda),
                                  .cpu_scratch = fft_scratch,
                                  .cuda_scratch = IF_CUDA(fft_cuda_scratch),
                                  .eludes_capture = true};
