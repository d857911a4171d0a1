/* Arrays: making, wrapping, reading, writing and freeing them. */
#ifndef PLEIAD_ARRAY_H
#define PLEIAD_ARRAY_H

#include <pleiad/future.h>
#include <pleiad/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A complex number is two floats or doubles, as in C and NumPy. The manual lists the calls that
 * take them. Unsigned integers go wherever signed ones do, except into BLAS and sparse matrices. */
typedef enum {
    PLD_I32 = 1,
    PLD_I64,
    PLD_F32,
    PLD_F64,
    PLD_C64,
    PLD_C128,
    PLD_U8,
    PLD_U16,
    PLD_U32,
    PLD_U64
} pld_type;

/* In PLD_ROW_MAJOR the last index is the fastest, and in PLD_COLUMN_MAJOR the first. */
typedef enum { PLD_ROW_MAJOR = 1, PLD_COLUMN_MAJOR } pld_layout;
typedef enum { PLD_READ = 1, PLD_WRITE, PLD_READ_WRITE, PLD_ACCUMULATE } pld_access;

/* One value type for arrays, views, scalars and constants. A call that cannot make its array
 * returns one that carries the cause: pld_check tells it, and whatever uses it fails with it. */
typedef struct {
    uint64_t opaque[12];
} pld_array;

/* New arrays read as zero, and take no memory until they are used. */
pld_array pld_scalar(pld_type type);
pld_array pld_vector(pld_type type, int64_t length);
pld_array pld_matrix(pld_type type, int64_t rows, int64_t columns, pld_layout layout);

/* Scalars, vectors and matrices are the tensors of 0, 1 and 2 dimensions. */
enum { PLD_MOST_DIMENSIONS = 4 };
pld_array pld_tensor(pld_type type, int dimensions, const int64_t *extents, pld_layout layout);

/* A new dense array with the model's shape, layout and distribution, and its type or `type`. */
pld_array pld_like(pld_array model);
pld_array pld_like_as(pld_array model, pld_type type);

/* Sparse (CSR) matrices copy their input, whose entries may be in any order; repeated entries are
 * added, and a sum of integers that the type cannot hold gives PLD_E_VALUE. `row_starts` has
 * rows + 1 values and begins with 0. */
pld_array pld_sparse(pld_type type, int64_t rows, int64_t columns, const int64_t *row_starts,
                     const int64_t *column_indices, const void *values);
pld_array pld_sparse_from_triplets(pld_type type, int64_t rows, int64_t columns, int64_t count,
                                   const int64_t *row_indices, const int64_t *column_indices,
                                   const void *values);

/* Frees the array after the work on it, also if it is marked; the future then repeats the mark.
 * A view is refused. */
pld_future pld_free(pld_array array);

/* Why the array or view could not be made or is no longer valid, or PLD_OK. Never waits. */
pld_status pld_check(pld_array array);

/* Waits for the work on the array and lifts its failure mark. If the failure damaged the bytes,
 * the mark stays and its cause is returned. */
pld_status pld_recover(pld_array array);

/* The caller's own host or GPU memory, not copied. It is the caller's again, and current, between
 * pld_acquire and pld_release, and once pld_free's future is ready. The caller's own GPU work on
 * it must be over before a wrap or a release. Overlapping wraps are refused. `leading` is the
 * number of elements from one row (column, if column-major) to the next; 0 means packed. */
pld_array pld_wrap_vector(pld_type type, int64_t length, void *data);
pld_array pld_wrap_matrix(pld_type type, int64_t rows, int64_t columns, pld_layout layout,
                          int64_t leading, void *data);
pld_array pld_wrap_tensor(pld_type type, int dimensions, const int64_t *extents, pld_layout layout,
                          void *data);

/* Waits for the work on a wrapped array, and lends its memory for PLD_READ, PLD_READ_WRITE or
 * PLD_WRITE, which promises to overwrite all of it and so lifts a mark. Operations on an acquired
 * array are accepted; those that conflict with the access start at the release. */
pld_status pld_acquire(pld_array wrapped, pld_access access);
pld_status pld_release(pld_array wrapped);

/* Memory that a GPU reaches at full speed, or NULL with a message in pld_error. It may be allocated
 * before pld_init, which then pins it, and freed after pld_shutdown. */
void *pld_host_alloc(size_t bytes);
void pld_host_free(void *data);

/* For an array that pld_check rejects, the first two give 0 and the others -1. A scalar has no
 * dimensions; a sparse matrix's size is rows x columns. */
pld_type pld_type_of(pld_array array);
pld_layout pld_layout_of(pld_array array);
int pld_dimensions(pld_array array);
int64_t pld_extent(pld_array array, int dimension);
int64_t pld_size(pld_array array);

/* Copies from or to host memory that is packed in the array's layout; `bytes` must be exactly the
 * array's. After an asynchronous call, leave the memory alone until the future is ready. */
pld_status pld_write(pld_array to, const void *from, size_t bytes);
pld_status pld_read(void *to, size_t bytes, pld_array from);
pld_future pld_write_async(pld_array to, const void *from, size_t bytes);
pld_future pld_read_async(void *to, size_t bytes, pld_array from);

/* Reads a scalar of any type that is not complex. The last two fail with PLD_E_VALUE unless it is a
 * whole number that their type holds. */
pld_status pld_read_real(double *to, pld_array scalar);
pld_status pld_read_int(int64_t *to, pld_array scalar);
pld_status pld_read_uint(uint64_t *to, pld_array scalar);

#ifdef __cplusplus
}
#endif

#endif
