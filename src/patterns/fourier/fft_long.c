/* A vector's transform is that of a matrix along both axes, with twiddle factors between the two:
 * Bailey's six steps. A length with no factors for that becomes a convolution of a longer one, by
 * Bluestein's method. */
#include "patterns/fourier/fft.h"

#include "codelets/fourier/twiddle.h"
#include "patterns/arithmetic.h"
#include "patterns/rows.h"

enum { LEAST_FACTOR = 16 };

int64_t fft_lesser_factor(int64_t length) {
    int64_t factor = (int64_t)sqrt((double)length);
    while (length % factor) factor--;
    return factor;
}

static void twiddle(struct call *call, const struct view *x, struct twiddle_argument how) {
    const struct map_operand operands[] = {{*x, PLD_WRITE, false}, {*x, PLD_READ, false}};
    if (call_ok(call))
        map_submit(call, (struct job){&twiddle_kernel, &how, sizeof how, 20}, 2, operands);
}

/* The transforms of a matrix's columns, as the rows of a new one. */
static struct view transform_columns(struct call *call, enum fft_kind kind, struct view matrix) {
    const struct view columns = view_transposed(matrix);
    const struct view rows =
        rows_new(call, matrix.type, columns.extent[ROWS], columns.extent[COLUMNS], NULL);
    map_copy(call, &rows, &columns);
    fft_rows(call, &(struct fft_argument){kind, {1, 1, rows.extent[COLUMNS]}, 1},
             (struct joining){NATURAL_ORDER, 1, true}, rows, rows);
    return rows;
}

static void in_six_steps(struct call *call, enum fft_kind kind, struct view out, struct view x) {
    const int64_t length = view_size(&x), tall = fft_lesser_factor(length), wide = length / tall;
    view_reshape(&x, 2, (int64_t[]){tall, wide});
    view_reshape(&out, 2, (int64_t[]){wide, tall});
    const struct view first = transform_columns(call, kind, x);
    twiddle(call, &first, (struct twiddle_argument){length, kind == FFT_FORWARD ? -1 : 1, 0});
    const struct view second = transform_columns(call, kind, first),
                      result = view_transposed(second);
    call_drop(call, &first);
    map_copy(call, &out, &result);
    call_drop(call, &second);
}

static struct view padded_with(struct call *call, pld_type type, int64_t length,
                               const struct view *start, int64_t rest) {
    const struct view padded = call_temporary_vector(call, type, length, NULL);
    ARITHMETIC(call, copy, padded, view_of(pld_int(rest)));
    if (start) ARITHMETIC(call, copy, view_slice(padded, 0, view_size(start)), *start);
    return padded;
}

/* 2 j k = j^2 + k^2 - (k - j)^2. */
static void by_chirps(struct call *call, enum fft_kind kind, struct view out, struct view x) {
    const int64_t length = view_size(&x), sign = kind == FFT_FORWARD ? -1 : 1;
    int64_t period = 1;
    while (period < 2 * length - 1) period *= 2;
    const struct view signal = padded_with(call, x.type, period, &x, 0),
                      filter = padded_with(call, x.type, period, NULL, 1);
    const struct view head = view_slice(signal, 0, length);
    twiddle(call, &head, (struct twiddle_argument){length, sign, period});
    twiddle(call, &filter, (struct twiddle_argument){length, -sign, period});
    if (!call_ok(call)) return;
    in_six_steps(call, FFT_FORWARD, signal, signal);
    in_six_steps(call, FFT_FORWARD, filter, filter);
    ARITHMETIC(call, multiply, signal, signal, filter);
    call_drop(call, &filter);
    in_six_steps(call, FFT_BACKWARD, signal, signal);
    twiddle(call, &head, (struct twiddle_argument){length, sign, period});
    ARITHMETIC(call, multiply, out, head, view_of(pld_real(1 / (double)period)));
    call_drop(call, &signal);
}

static void transform(struct call *call, enum fft_kind kind, struct view out, struct view x) {
    if (call_ok(call))
        (fft_lesser_factor(view_size(&x)) >= LEAST_FACTOR ? in_six_steps : by_chirps)(call, kind,
                                                                                      out, x);
}

/* Each missing element of a half spectrum adds the conjugate of what its mirror image does. So
 * twice that, with zeros in its place, has the same real part. */
void fft_long(struct call *call, enum fft_kind kind, struct view out, struct view x) {
    if (kind == FFT_FORWARD || kind == FFT_BACKWARD) {
        transform(call, kind, out, x);
        return;
    }
    const bool is_forward = kind == FFT_FROM_REAL;
    const int64_t length = view_size(is_forward ? &x : &out);
    const struct view full = padded_with(call, type_as_complex(x.type), length, &x, 0);
    const struct view mirrored = view_slice(full, 1, (length + 1) / 2);
    if (!is_forward) ARITHMETIC(call, add, mirrored, mirrored, mirrored);
    transform(call, is_forward ? FFT_FORWARD : FFT_BACKWARD, full, full);
    ARITHMETIC(call, copy, out,
               is_forward ? view_slice(full, 0, view_size(&out)) : view_of_parts(full, false));
    call_drop(call, &full);
}
