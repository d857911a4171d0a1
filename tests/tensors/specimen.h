/* The harness for any number of dimensions and every type. A row draws its operands at random:
 * their shapes, the views that they are of their arrays, and the arrays' distributions. It then
 * makes one call, at once or through a graph, and compares all of each array with what a plain loop
 * gives. */
#ifndef TESTS_TENSORS_SPECIMEN_H
#define TESTS_TENSORS_SPECIMEN_H

#include "base/types.h"
#include "tests/support/helpers.h"

#include <complex.h>

/* glibc defines these only for gcc. */
#ifndef CMPLX
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
#endif

/* It holds every element of every type exactly. */
typedef long double complex value;

enum { AXES = PLD_MOST_DIMENSIONS };

/* Extents past the dimensions are 1. Positions count in row-major order. */
struct shape {
    int dimensions;
    int64_t extent[AXES];
};

struct point {
    int64_t at[AXES];
};

int64_t size_of(struct shape shape);
struct point point_at(struct shape shape, int64_t position);

/* Of a point in a shape to which this one broadcasts, if that has `dimensions`. */
int64_t position_in(struct shape shape, int dimensions, struct point point);

/* ---- Rows */

struct family {
    const char *name;
    void (*run)(void);
    int rows;
};

/* Each list ends with a family that has no name. */
extern const struct family elementwise_families[], reduction_families[], order_families[],
    function_families[], product_families[], fourier_families[];

/* The row's random numbers: below a limit; true once in so many times; and one of a list. */
int64_t draw(int64_t limit);
static inline bool chance(int64_t in) { return draw(in) == 0; }
#define ONE_AMONG(T, ...) ((T[]){__VA_ARGS__})[draw(COUNT(((T[]){__VA_ARGS__})))]
#define ONE_OF(...) ONE_AMONG(unsigned, __VA_ARGS__) /* numbers, or members of an enum */
#define REAL_TYPES PLD_F32, PLD_F64
#define SIGNED_TYPES PLD_I32, PLD_I64
#define UNSIGNED_ONES PLD_U8, PLD_U16, PLD_U32, PLD_U64
#define COMPLEX_ONES PLD_C64, PLD_C128
#define ORDERED_TYPES REAL_TYPES, SIGNED_TYPES, UNSIGNED_ONES

/* Whether the row may have tens of thousands of elements, which tiny tiles would make slow. */
bool is_large_row(void);

struct shape draw_shape(int least_dimensions, int most_dimensions);
struct shape draw_broadcast(struct shape shape); /* that broadcasts to this one */

/* Makes the calls under one of the placements, and may record and replay them. */
#define RUN(...) (run_begin(), (void)(__VA_ARGS__), run_end())
void run_begin(void);
void run_end(void);

void rows_run(const struct family *families);

/* ---- Operands, which last until the row ends */

struct specimen {
    pld_array view;
    pld_type type;
    struct shape shape;
    value *values; /* by position. A row sets them to what it expects. */
    /* The array beneath, where each element lies in it, and which part of a complex one it is. */
    pld_array array;
    struct shape stored;
    value *stored_values;
    int64_t *places;
    enum { WHOLE, REAL_PART, IMAGINARY_PART } part;
    void *wrapped;
};

/* Small whole numbers, with which sums are exact; any of the type; or 1 and -1, with a few 2s and
 * imaginary units, whose products are. */
enum filling { SMALL, ANY, UNITS };

struct specimen *specimen_new(pld_type type, struct shape shape, enum filling filling);

/* Writes its values through the view. */
void specimen_write(struct specimen *specimen);

/* Takes what the view holds now as its values. */
void specimen_read(struct specimen *specimen);

/* The view has its values, within the tolerance, and the rest of the array is as it was. */
void specimen_expect(const struct specimen *specimen, double tolerance);

value *values_new(int64_t count);
value *values_copy(const struct specimen *specimen);

/* As pld_copy converts; and as the result of arithmetic does, which wraps. */
value converted(pld_type type, value x);
value wrapped_sum(pld_type type, value a, value b);
value wrapped_product(pld_type type, value a, value b);

/* By a built-in reducer, in that type. */
value identity_in(const pld_reducer *op, pld_type type);
value combined(const pld_reducer *op, pld_type type, value a, value b);

static inline double epsilon_of(pld_type type) {
    return type_of_parts(type) == PLD_F32 ? 0x1p-23 : 0x1p-52;
}

#endif
