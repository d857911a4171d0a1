/* Level-1 BLAS on a GPU, beside cuBLAS called directly. Both keep their scalars on the device. */
#include "bench/gpu.h"
#include "bench/operations/vectors.h"

#include <cublas_v2.h>
#include <math.h>
#include <stdlib.h>

enum routine { IAMAX, IAMIN, ASUM, NRM2, DOT, SCAL, SWAP, AXPY, ROT, GEAM, TURNED_GEAM };
static const char *const names[] = {"iamax",
                                    "iamin",
                                    "asum",
                                    "nrm2",
                                    "dot",
                                    "scal",
                                    "swap",
                                    "axpy",
                                    "rot",
                                    "geam",
                                    "geam, one transposed,"};

enum { RUNS = 7, BACK_TO_BACK = 101 }; /* odd, so that swaps and rotations do not cancel */
enum { ZERO, ONE, TWO, RESULT, SCALARS };

struct state {
    enum routine routine;
    bool by_cublas;
    int count, side, repeats; /* as a matrix, a vector is side x side */
    float *given[2], *found;  /* on the host */
    double answers[DOT + 1];
    pld_array matrices[2], scalars, position;
    float *on_gpu[2], *scalars_on_gpu;
    cublasHandle_t cublas;
};

static pld_future submit(const struct state *s) {
    const pld_array *m = s->matrices, x = pld_flat(m[0]), y = pld_flat(m[1]);
    const pld_array one = pld_at(s->scalars, ONE), result = pld_at(s->scalars, RESULT);
    switch (s->routine) {
    case IAMAX: return pld_iamax(s->position, x);
    case IAMIN: return pld_iamin(s->position, x);
    case ASUM: return pld_asum(result, x);
    case NRM2: return pld_nrm2(result, x);
    case DOT: return pld_dot(result, x, y);
    case SCAL: return pld_scal(x, pld_at(s->scalars, TWO));
    case SWAP: return pld_swap(x, y);
    case AXPY: return pld_axpy(y, one, x);
    case ROT: return pld_rot(x, y, pld_at(s->scalars, ZERO), one);
    default:
        return pld_geam(m[1], one, s->routine == GEAM ? m[0] : pld_transposed(m[0]), one, m[1]);
    }
}

static cublasStatus_t call_cublas(const struct state *s) {
    float *x = s->on_gpu[0], *y = s->on_gpu[1], *k = s->scalars_on_gpu;
    const int n = s->count, side = s->side;
    switch (s->routine) {
    case IAMAX: return cublasIsamax(s->cublas, n, x, 1, (int *)&k[RESULT]);
    case IAMIN: return cublasIsamin(s->cublas, n, x, 1, (int *)&k[RESULT]);
    case ASUM: return cublasSasum(s->cublas, n, x, 1, &k[RESULT]);
    case NRM2: return cublasSnrm2(s->cublas, n, x, 1, &k[RESULT]);
    case DOT: return cublasSdot(s->cublas, n, x, 1, y, 1, &k[RESULT]);
    case SCAL: return cublasSscal(s->cublas, n, &k[TWO], x, 1);
    case SWAP: return cublasSswap(s->cublas, n, x, 1, y, 1);
    case AXPY: return cublasSaxpy(s->cublas, n, &k[ONE], x, 1, y, 1);
    case ROT: return cublasSrot(s->cublas, n, x, 1, y, 1, &k[ZERO], &k[ONE]);
    default:
        return cublasSgeam(s->cublas, s->routine == GEAM ? CUBLAS_OP_N : CUBLAS_OP_T, CUBLAS_OP_N,
                           side, side, &k[ONE], x, side, &k[ONE], y, side, y, side);
    }
}

static void run(void *state) {
    const struct state *s = state;
    pld_future last = {{0}};
    for (int i = 0; i < s->repeats; i++)
        if (s->by_cublas)
            require(call_cublas(s) == CUBLAS_STATUS_SUCCESS, "cuBLAS to succeed");
        else
            last = submit(s);
    if (s->by_cublas)
        gpu_wait();
    else
        require_ok(pld_wait(last));
}

/* Checks a reduction, and spoils its result. Updates add up, and are checked after the last. */
static void check_result(void *state) {
    const struct state *s = state;
    if (s->routine > DOT) return;
    const bool is_position = s->routine <= IAMIN;
    double found;
    if (s->by_cublas) {
        union {
            float real;
            int position; /* from 1 */
        } result;
        gpu_copy(&result, &s->scalars_on_gpu[RESULT], sizeof result);
        found = is_position ? result.position - 1.0 : result.real;
        gpu_copy(&s->scalars_on_gpu[RESULT], &(float){NAN}, sizeof(float));
    } else {
        const pld_array result = is_position ? s->position : pld_at(s->scalars, RESULT);
        require_ok(pld_read_real(&found, result));
        require_ok(pld_wait(pld_copy(result, pld_int(-1))));
    }
    const double wanted = s->answers[s->routine];
    const double slack = s->routine != ASUM && s->routine != NRM2 ? 0 : s->by_cublas ? 1e-4 : 1e-7;
    require(fabs(found - wanted) <= slack * wanted, "the right result");
}

/* Pleiad also moves the baseline's vectors, since it does so faster than cudaMemcpy. */
static void move(const struct state *s, int which, bool to_host) {
    const size_t bytes = (size_t)s->count * sizeof(float);
    const pld_array array =
        s->by_cublas ? pld_wrap_vector(PLD_F32, s->count, s->on_gpu[which]) : s->matrices[which];
    require_ok(to_host ? pld_read(s->found, bytes, array)
                       : pld_write(array, s->given[which], bytes));
    require_ok(s->by_cublas ? pld_wait(pld_free(array)) : pld_sync());
}

static float updated(const struct state *s, int which, int64_t i, int64_t turned) {
    const int calls = RUNS * s->repeats;
    const float *x = s->given[0], *y = s->given[1];
    switch (s->routine) {
    case SCAL: return x[i] * (float)(1 << RUNS);
    case SWAP: return s->given[!which][i];
    case ROT: return which ? x[i] : -y[i]; /* three quarter turns */
    default: return y[i] + (float)calls * x[s->routine == TURNED_GEAM ? turned : i];
    }
}

static void check_update(const struct state *s, int which) {
    enum { BAND = 16 };
    const int64_t side = s->side;
    int64_t wrong = 0;
    move(s, which, true);
#pragma omp parallel for collapse(2) reduction(+ : wrong)
    for (int64_t top = 0; top < side; top += BAND)
        for (int64_t left = 0; left < side; left += BAND)
            for (int64_t r = top; r < top + BAND; r++)
                for (int64_t c = left; c < left + BAND; c++)
                    wrong +=
                        s->found[r * side + c] != updated(s, which, r * side + c, c * side + r);
    dismiss_team();
    require(wrong == 0, "an exact update");
    move(s, which, false);
}

static void compare(const struct job *job, struct state *s, enum routine routine) {
    double seconds[2];
    s->routine = routine;
    for (int side = 0; side < 2; side++) {
        s->by_cublas = side;
        seconds[side] =
            time_median(&(struct trial){NULL, run, check_result}, s, RUNS, 0) / s->repeats;
        if (routine == SCAL || routine == SWAP || routine == ROT) check_update(s, 0);
        if (routine > SCAL) check_update(s, 1);
    }
    struct job row = *job;
    if (routine == IAMAX || routine == ASUM || routine == NRM2)
        row.target = (struct target){FASTER, 1, 0};
    report(&row, (struct figures){SECONDS, seconds[0], seconds[1], "cuBLAS"}, "%s of 2^%d f32%s",
           names[routine], log2_of(s->count), s->repeats > 1 ? ", back to back" : "");
}

/* Magnitudes are 2 and 3, but for one 1 and one 5. A dot product is then exact in any order. */
static void make_values(struct state *s) {
    const int64_t count = s->count, least = count / 3 * 2, greatest = count / 7 * 5;
    float *x = s->given[0] = random_reals(PLD_F32, count, 1);
    float *y = s->given[1] = random_reals(PLD_F32, count, 2);
    double magnitudes = 0, squares = 0, products = 0;
#pragma omp parallel for reduction(+ : magnitudes, squares, products)
    for (int64_t i = 0; i < count; i++) {
        x[i] = copysignf(i == least ? 1.0F : i == greatest ? 5.0F : 2 + roundf(fabsf(x[i])), x[i]);
        y[i] = (float)(int)(4 * y[i]);
        magnitudes += fabsf(x[i]), squares += x[i] * x[i], products += x[i] * y[i];
    }
    dismiss_team();
    s->answers[IAMAX] = (double)greatest, s->answers[IAMIN] = (double)least;
    s->answers[ASUM] = magnitudes, s->answers[NRM2] = sqrt(squares), s->answers[DOT] = products;
}

static void compare_all(const struct job *job, int repeats, enum routine first, enum routine last,
                        int step) {
    static const float scalars[SCALARS] = {0, 1, 2, NAN};
    const int side = 1 << log2_of(fitted_size(job, 4, 5)) / 2;
    struct state s = {.count = side * side, .side = side, .repeats = repeats};
    pld_use(pld_on_device(0));
    make_values(&s);
    if (last > DOT) s.found = touched_memory((size_t)s.count * sizeof(float));
    s.scalars = pld_vector(PLD_F32, SCALARS), s.position = pld_scalar(PLD_I64);
    require_ok(pld_write(s.scalars, scalars, sizeof scalars));
    s.scalars_on_gpu = gpu_allocate(sizeof scalars);
    gpu_copy(s.scalars_on_gpu, scalars, sizeof scalars);
    for (int i = 0; i < 2; i++) {
        s.matrices[i] = pld_matrix(PLD_F32, side, side, PLD_ROW_MAJOR);
        s.on_gpu[i] = gpu_allocate((size_t)s.count * sizeof(float));
        for (int k = 0; k < 2; k++) s.by_cublas = k, move(&s, i, false);
    }
    require(!cublasCreate(&s.cublas) && !cublasSetPointerMode(s.cublas, CUBLAS_POINTER_MODE_DEVICE),
            "a cuBLAS handle");
    for (enum routine routine = first; routine <= last; routine += step) compare(job, &s, routine);
    cublasDestroy(s.cublas);
    free(s.given[0]);
    free(s.given[1]);
    free(s.found);
}

void level_1_reductions(const struct job *job) { compare_all(job, 1, IAMAX, DOT, 1); }
void level_1_updates(const struct job *job) { compare_all(job, 1, SCAL, TURNED_GEAM, 1); }
void level_1_latency(const struct job *job) {
    compare_all(job, BACK_TO_BACK, DOT, AXPY, AXPY - DOT);
}

struct copy {
    void *to, *from;
    size_t bytes;
};

static void run_copy(void *copy) {
    const struct copy *c = copy;
    gpu_copy(c->to, c->from, c->bytes);
}

double time_gpu_copy(size_t bytes) {
    struct copy copy = {gpu_allocate(bytes), gpu_allocate(bytes), bytes};
    const pld_array from = pld_wrap_vector(PLD_I32, (int64_t)bytes / 4, copy.from);
    pld_random_uniform(from, 1);
    require_ok(pld_wait(pld_free(from)));
    const double seconds = time_warm(&(struct trial){NULL, run_copy, check_later}, &copy);
    gpu_free(copy.to);
    gpu_free(copy.from);
    return seconds;
}
