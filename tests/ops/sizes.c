/* Between arrays that fit a GPU together and arrays that stream through it, there is no size at
 * which an operation fails. Each gives what the CPUs give. */
#include "tests/support/helpers.h"

#include <math.h>
#include <stdlib.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

enum { MOST_ARRAYS = 32, MANY = 12 };

/* Of all lengths. With the 11, a transform takes much workspace; with the 16, it can be split. */
enum { FACTOR = 11 * 16 };

/* Operands are whole arrays, or nine tenths of them, or they wrap the program's own memory. */
enum form { WHOLE, PARTS, ON_THE_HOST, ON_A_GPU, FORMS };
static const char *const form_names[FORMS] = {"whole", "parts", "on the host", "on a GPU"};

static struct {
    int64_t length, side; /* of a vector, and of a matrix with as many elements */
    enum form form;
    pld_array arrays[MOST_ARRAYS];
    void *memory[MOST_ARRAYS]; /* that they wrap, or NULL */
    int count;
} scene;

static pld_array kept(pld_array array) { return scene.arrays[scene.count++] = array; }

static void free_kept(void) {
    while (scene.count--) {
        DONE(pld_free(scene.arrays[scene.count]));
        if (scene.form == ON_THE_HOST) free(scene.memory[scene.count]);
#ifdef HAVE_CUDA
        if (scene.form == ON_A_GPU) EXPECT(!cudaFree(scene.memory[scene.count]));
#endif
        scene.memory[scene.count] = NULL;
    }
    scene.count = 0;
}

/* For the array that is kept next. */
static void *own_memory(void) {
    void **memory = &scene.memory[scene.count];
    if (scene.form == ON_THE_HOST) *memory = allocate(scene.length, sizeof(double));
#ifdef HAVE_CUDA
    if (scene.form == ON_A_GPU) EXPECT(!cudaMalloc(memory, (size_t)scene.length * sizeof(double)));
#endif
    return *memory;
}

static pld_array filled(pld_array array, uint64_t seed) {
    pld_random_uniform(kept(array), seed);
    return array;
}

static pld_array vector_as(pld_type type, uint64_t seed) {
    const pld_array all =
        filled(scene.form >= ON_THE_HOST ? pld_wrap_vector(type, scene.length, own_memory())
                                         : pld_vector(type, scene.length),
               seed);
    return scene.form == PARTS ? pld_slice(all, 7, 7 + scene.length / FACTOR / 10 * 9 * FACTOR)
                               : all;
}

static pld_array vector(uint64_t seed) { return vector_as(PLD_F64, seed); }

static pld_array matrix(uint64_t seed) {
    const int64_t side = scene.side, end = side / 20 * 19;
    const pld_array all =
        filled(scene.form >= ON_THE_HOST
                   ? pld_wrap_matrix(PLD_F64, side, side, PLD_ROW_MAJOR, side, own_memory())
                   : pld_matrix(PLD_F64, side, side, PLD_ROW_MAJOR),
               seed);
    return scene.form == PARTS ? pld_block(all, 3, end, 3, end) : all;
}

static pld_array line_of(pld_array a) { return filled(pld_vector(PLD_F64, pld_extent(a, 0)), 99); }

/* Both of its triangles are well conditioned, and positive definite when mirrored. */
static pld_array dominant(uint64_t seed) {
    const pld_array a = matrix(seed);
    pld_add(pld_diagonal(a), pld_diagonal(a), pld_real((double)scene.side));
    return a;
}

static pld_array indices_below(int64_t end) {
    const pld_array reals = vector(98), indices = vector_as(PLD_I64, 0);
    pld_multiply(reals, reals, pld_real((double)end));
    pld_copy(indices, reals);
    return indices;
}

static pld_array as_reals(pld_array x) {
    const pld_array reals = kept(pld_like_as(x, PLD_F64));
    pld_copy(reals, x);
    return reals;
}

/* ---- Element by element */

// clang-format off
PLD_FUNCTION(of_many, double,
             (double, a, double, b, double, c, double, d, double, e, double, f,
              double, g, double, h, double, i, double, j, double, k, double, l),
             { return a * b + c * d + e * f + g * h + i * j + k * l; })
// clang-format on

PLD_FUNCTION(near_many, double, (pld_near_f64, u, pld_near_f64, v, double, a, double, b, double, c),
             { return a * PLD_AT(u, -1, 0) + b * PLD_AT(v, 1, 0) + c * PLD_AT(u, 0, 1); })

static void many_vectors(pld_array *vectors) {
    for (int i = 0; i < MANY; i++) vectors[i] = vector((uint64_t)i + 1);
}

static pld_array chosen(void) {
    const pld_array out = vector(0), condition = vector(1);
    pld_less(condition, condition, pld_real(0.5));
    pld_where(out, condition, vector(2), vector(3));
    return out;
}

static pld_array mapped(void) {
    pld_array out = vector(0), inputs[MANY];
    many_vectors(inputs);
    pld_map_n(out, &of_many, MANY, inputs);
    return out;
}

static pld_array fused(void) {
    pld_array out = vector(0), inputs[MANY];
    many_vectors(inputs);
    OK(pld_sync());
    for (int i = 0; i < MANY; i++) pld_add(out, out, inputs[i]);
    return out;
}

static pld_array mapped_and_summed(void) {
    pld_array out = kept(pld_vector(PLD_F64, 1)), inputs[MANY];
    many_vectors(inputs);
    pld_map_reduce_n(pld_at(out, 0), PLD_SUM, PLD_ALL, &of_many, MANY, inputs);
    return out;
}

static pld_array stenciled(void) {
    const pld_array out = matrix(0);
    pld_stencil(out, &near_many, &(pld_window){.radius = 1, .edge = PLD_CYCLIC}, matrix(1),
                matrix(2), matrix(3), matrix(4), matrix(5));
    return out;
}

static pld_array rotated(void) {
    const pld_array x = vector(0), y = vector(1);
    pld_rot(x, y, pld_real(0.6), pld_real(0.8));
    pld_swap(x, y);
    return x;
}

static pld_array added_to_a_transpose(void) {
    const pld_array c = matrix(0);
    pld_geam(c, pld_real(2), pld_transposed(matrix(1)), pld_real(3), matrix(2));
    pld_transpose(c, c);
    return c;
}

/* ---- Scans and selections */

static pld_array scanned(void) {
    const pld_array out = vector(0);
    pld_scan(out, PLD_SUM, PLD_INCLUSIVE, vector(1));
    return out;
}

static pld_array scanned_down(void) {
    const pld_array out = matrix(0);
    pld_scan_along(out, PLD_SUM, PLD_INCLUSIVE, 0, matrix(1));
    return out;
}

static pld_array compacted(void) {
    const pld_array out = vector(0), keep = vector(1);
    pld_less(keep, keep, pld_real(0.95));
    pld_compact(out, kept(pld_scalar(PLD_I64)), vector(2), keep);
    return out;
}

static pld_array gathered(void) {
    const pld_array out = vector(0), x = vector(1);
    pld_gather(out, x, indices_below(pld_size(x)));
    return out;
}

static pld_array scattered(void) {
    const pld_array out = vector(0);
    pld_scatter(out, PLD_SUM, indices_below(pld_size(out)), vector(1));
    return out;
}

static pld_array summed_by_key(void) {
    const pld_array out = vector(0);
    pld_reduce_by_key(vector_as(PLD_I64, 1), out, kept(pld_scalar(PLD_I64)), PLD_SUM,
                      indices_below(scene.length), vector(2));
    return out;
}

/* ---- Sorts */

static pld_array sorted(void) {
    const pld_array keys = vector(0);
    pld_sort(keys, PLD_ASCENDING);
    return keys;
}

static pld_array sorted_with(pld_type type) {
    const pld_array values = vector_as(type, 1);
    pld_sort_pairs(vector(0), values, PLD_ASCENDING);
    return as_reals(values);
}

static pld_array wide_pairs(void) { return sorted_with(PLD_F64); }
static pld_array narrow_pairs(void) { return sorted_with(PLD_F32); }

static pld_array ranked(void) {
    const pld_array indices = vector_as(PLD_I64, 0);
    pld_argsort(indices, vector(1), PLD_DESCENDING);
    return as_reals(indices);
}

static pld_array sorted_down(void) {
    const pld_array keys = matrix(0);
    pld_sort_along(keys, 0, PLD_ASCENDING);
    return keys;
}

static pld_array ranked_across(void) {
    const pld_array keys = matrix(0), indices = kept(pld_like_as(keys, PLD_I64));
    pld_argsort_along(indices, keys, 1, PLD_ASCENDING);
    return as_reals(indices);
}

static pld_array largest(void) {
    const pld_array out = kept(pld_vector(PLD_F64, 1000));
    pld_top(out, kept(pld_vector(PLD_I64, 1000)), vector(0), PLD_DESCENDING);
    return out;
}

/* ---- Transforms */

static pld_array transformed(pld_array x, unsigned axes) {
    const pld_array out = kept(pld_like_as(x, PLD_C128));
    pld_copy(out, x);
    pld_fft(out, PLD_FORWARD, axes, out);
    pld_add(x, pld_real_part(out), pld_imaginary_part(out));
    return x;
}

static pld_array transformed_vector(void) { return transformed(vector(0), 1); }
static pld_array transformed_matrix(void) { return transformed(matrix(0), 3); }

static pld_array convolved_by(int64_t side) {
    const pld_array out = matrix(0);
    pld_convolve(out, matrix(1), filled(pld_matrix(PLD_F64, side, side, PLD_ROW_MAJOR), 2),
                 PLD_CYCLIC);
    return out;
}

static pld_array convolved_directly(void) { return convolved_by(3); }
static pld_array convolved_by_transforms(void) { return convolved_by(15); }

/* ---- Linear algebra */

static pld_array by_gemv(void) {
    const pld_array a = matrix(0), y = line_of(a);
    pld_ger(a, pld_real(2), y, y);
    pld_gemv(y, pld_real(1), pld_transposed(a), line_of(a), pld_real(1));
    return y;
}

static pld_array by_gemm(void) {
    const pld_array c = matrix(0), alpha = filled(pld_scalar(PLD_F64), 3);
    pld_gemm(c, alpha, matrix(1), pld_transposed(matrix(2)), pld_real(1));
    return c;
}

static pld_array by_trsm(void) {
    const pld_array b = matrix(0);
    pld_trsm(b, pld_real(1), dominant(1), PLD_LOWER, false);
    return b;
}

static pld_array by_cholesky(void) {
    const pld_array b = matrix(0), a = dominant(1);
    pld_cholesky(a, PLD_LOWER);
    pld_cholesky_solve(b, a, PLD_LOWER);
    return b;
}

static pld_array by_lu(void) {
    const pld_array b = matrix(0), a = dominant(1);
    const pld_array rows = kept(pld_vector(PLD_I64, pld_extent(a, 0)));
    pld_lu(a, rows);
    pld_lu_solve(b, a, rows);
    return b;
}

/* ---- What must be on one device all at once */

static pld_array by_symm(void) {
    const pld_array c = matrix(0), alpha = filled(pld_scalar(PLD_F64), 3);
    pld_symm(c, alpha, matrix(1), PLD_LOWER, matrix(2), pld_real(1));
    pld_syrk(c, PLD_UPPER, alpha, matrix(4), pld_real(1));
    return c;
}

static pld_array by_qr(void) {
    const pld_array r = matrix(0);
    pld_qr(matrix(1), r, dominant(2));
    pld_abs(r, r);
    return r;
}

static pld_array singular_values_of(pld_array a) {
    const pld_array values = kept(pld_vector(PLD_F64, pld_extent(a, 1)));
    pld_singular_values(values, a);
    return values;
}

static pld_array by_svd(void) { return singular_values_of(dominant(0)); }

/* cuSOLVER's workspace is then several times the matrix. */
static pld_array by_thin_svd(void) {
    const pld_array x = vector(0);
    return singular_values_of(pld_reshaped(x, 2, (int64_t[]){pld_size(x) / 16, 16}));
}

static pld_array by_eigenvalues(void) {
    const pld_array a = dominant(0), values = line_of(a);
    pld_eigenvalues(values, a, PLD_LOWER, NULL);
    return values;
}

/* ---- The tests */

static double norm_of(pld_array x) {
    const pld_array norm = kept(pld_scalar(PLD_F64)), packed = kept(pld_like(x));
    pld_copy(packed, x);
    pld_nrm2(norm, pld_dimensions(x) == 2 ? pld_flat(packed) : packed);
    return value_of(norm);
}

static void compare_with_cpus(pld_array (*compute)(void), bool is_on_gpus) {
    counted();
    const pld_array got = compute();
    OK(pld_sync());
    if (is_on_gpus) EXPECT(counted().gpu_tasks > 0);
    const pld_place placement = pld_use(pld_cpus(0));
    const pld_array wanted = compute();
    pld_subtract(got, got, wanted);
    EXPECT(norm_of(got) < 1e-12 * norm_of(wanted));
    pld_use(placement);
    free_kept();
}

struct work_case {
    const char *name;
    pld_array (*compute)(void);
};

// clang-format off
#define CASE(name) {#name, name}
static const struct work_case streaming[] = {
    CASE(chosen), CASE(mapped), CASE(fused), CASE(mapped_and_summed), CASE(stenciled),
    CASE(rotated), CASE(added_to_a_transpose), CASE(scanned), CASE(scanned_down),
    CASE(compacted), CASE(gathered), CASE(scattered), CASE(summed_by_key), CASE(sorted),
    CASE(wide_pairs), CASE(narrow_pairs), CASE(ranked), CASE(sorted_down), CASE(ranked_across),
    CASE(largest), CASE(transformed_vector), CASE(transformed_matrix), CASE(convolved_directly),
    CASE(convolved_by_transforms), CASE(by_gemv), CASE(by_gemm), CASE(by_trsm),
    CASE(by_cholesky), CASE(by_lu)};
static const struct work_case all_at_once[] = {
    CASE(by_symm), CASE(by_qr), CASE(by_svd), CASE(by_thin_svd), CASE(by_eigenvalues)};
// clang-format on

static void try_sizes(const struct work_case *work, bool is_on_gpus) {
    static const struct {
        double share; /* of the GPUs' memory, in each array. Up to a quarter is one tile on each. */
        enum form form;
    } sizes[] = {{0.06, WHOLE}, {0.124, ON_A_GPU}, {0.16, WHOLE}, {0.21, ON_THE_HOST},
                 {0.25, WHOLE}, {0.25, PARTS},     {0.3, WHOLE},  {0.9, WHOLE}};
    const double room = (double)(current_setting()->device_bytes * pld_gpu_count());
    for (int i = 0; i < COUNT(sizes); i++) {
        scene.length = (int64_t)(sizes[i].share * room / sizeof(double)) / FACTOR * FACTOR;
        scene.side = (int64_t)sqrt((double)scene.length);
        scene.form = sizes[i].form == ON_A_GPU && runs_on_ranks() ? WHOLE : sizes[i].form;
        if (begin_row("%s, %g, %s", work->name, sizes[i].share, form_names[scene.form]))
            compare_with_cpus(work->compute, is_on_gpus);
    }
}

START_TEST(what_streams_runs_on_gpus_at_any_size) {
    if (!start_placed(setting_at(_i))) return;
    for (int i = 0; i < COUNT(streaming); i++) try_sizes(&streaming[i], true);
}
END_TEST

START_TEST(by_default_no_size_is_refused) {
    if (!start_runtime(setting_at(_i))) return;
    pld_use(pld_anywhere());
    for (int i = 0; i < COUNT(streaming); i++) try_sizes(&streaming[i], false);
    for (int i = 0; i < COUNT(all_at_once); i++) try_sizes(&all_at_once[i], false);
}
END_TEST

void add_size_tests(Suite *suite) {
    add_test_in(suite, what_streams_runs_on_gpus_at_any_size,
                "gpu-small-memory gpus-small-memory gpu-ranks-small-memory");
    add_test_in(suite, by_default_no_size_is_refused, "gpu-small-memory");
}
