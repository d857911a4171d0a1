#include "tests/faults/faults.h"

#include <math.h>

static pld_future both(pld_future first, pld_future second) {
    return pld_all(2, (const pld_future[]){first, second});
}

/* As long as a side of the matrices, and in both tiles of the vector. */
static pld_array side_of(pld_array vector) { return pld_strided(vector, SIDE); }

pld_array banded_matrix(void) {
    int64_t rows[2 * SIDE], columns[2 * SIDE];
    double values[2 * SIDE];
    for (int i = 0; i < 2 * SIDE; i++) {
        rows[i] = i % SIDE;
        columns[i] = (i + i / SIDE) % SIDE;
        values[i] = i + 1;
    }
    return pld_sparse_from_triplets(PLD_F64, SIDE, SIDE, COUNT(values), rows, columns, values);
}

/* ---- Arrays */

static pld_future new_array(struct scene *s) {
    s->made[0] = pld_like(the(s, X));
    pld_negate(s->made[0], the(s, X));
    return pld_copy(the(s, Y), s->made[0]);
}

static pld_future new_sparse(struct scene *s) {
    s->made[0] = banded_matrix();
    return pld_copy(the(s, A), s->made[0]);
}

static pld_future from_local(struct scene *s) {
    s->made[0] = pld_vector_from_local(PLD_F64, pld_rank() ? 0 : LENGTH, s->host);
    return pld_copy(the(s, Y), s->made[0]);
}

static pld_future free_array(struct scene *s) {
    s->made[0] = pld_like(the(s, X));
    pld_copy(s->made[0], the(s, X));
    const pld_future copied = pld_copy(the(s, Y), s->made[0]);
    return both(copied, pld_free(s->made[0]));
}

static pld_future wrap(struct scene *s) {
    s->made[0] = pld_wrap_vector(PLD_F64, LENGTH, s->host);
    pld_add(s->made[0], s->made[0], the(s, X));
    if (pld_acquire(s->made[0], PLD_READ) == PLD_OK) pld_release(s->made[0]);
    return pld_copy(the(s, Y), s->made[0]);
}

static pld_future write_host(struct scene *s) {
    return pld_write_async(the(s, Y), s->host, sizeof s->host);
}

static pld_future read_host(struct scene *s) {
    return pld_read_async(s->host, SIDE * sizeof *s->host, side_of(the(s, X)));
}

static pld_future in_blocks(struct scene *s) {
    return pld_distribute(the(s, X), &(pld_distribution){.kind = PLD_BLOCK});
}

static pld_future in_copies(struct scene *s) {
    return pld_distribute(the(s, A), &(pld_distribution){.kind = PLD_COPY});
}

static pld_future sparse_in_blocks(struct scene *s) {
    return pld_distribute(the(s, SPARSE), &(pld_distribution){.kind = PLD_BLOCK});
}

static pld_future save_and_load(struct scene *s) {
    const pld_future saved = pld_save(s->path, the(s, A));
    s->made[0] = pld_load(s->path, &(pld_load_options){.type = PLD_F64});
    return both(saved, pld_copy(the(s, B), s->made[0]));
}

static pld_status pass_on(pld_status status, void *unused) {
    (void)unused;
    return status;
}

static pld_future callback(struct scene *s) {
    return pld_then(pld_negate(the(s, Y), the(s, X)), pass_on, NULL);
}

/* ---- Operations */

static pld_future add(struct scene *s) { return pld_add(the(s, Y), the(s, Y), the(s, X)); }

static pld_future shift(struct scene *s) {
    return pld_copy(pld_slice(the(s, X), 1, LENGTH), pld_slice(the(s, X), 0, LENGTH - 1));
}

static pld_future sum(struct scene *s) {
    return pld_reduce(the(s, SCALAR), PLD_SUM, PLD_ALL, the(s, X));
}

static pld_future reduce_2d(struct scene *s) {
    return pld_reduce_2d(the(s, SCALAR), PLD_SUM, PLD_EACH_COLUMN, PLD_MAX, the(s, A));
}

static pld_future reduce_sparse(struct scene *s) {
    return pld_reduce(side_of(the(s, Y)), PLD_SUM, PLD_EACH_COLUMN, the(s, SPARSE));
}

static pld_future argmax(struct scene *s) {
    return pld_argmax(the(s, COUNTER), PLD_ALL, the(s, X));
}

static pld_future sort(struct scene *s) { return pld_sort(the(s, X), PLD_DESCENDING); }

static pld_future scatter(struct scene *s) {
    return pld_scatter(the(s, Y), PLD_SUM, the(s, INDICES), the(s, X));
}

static void give_private_copies(struct scene *s) {
    pld_distribute(the(s, Y), &(pld_distribution){.kind = PLD_COPY, .combine = PLD_SUM});
}

/* The copy makes the private ones merge. It needs only a part of Y on each rank, so the read is
 * there to meet a fault in any other. */
static pld_future scatter_and_merge(struct scene *s) {
    scatter(s);
    const pld_future copied = pld_copy(pld_flat(the(s, A)), the(s, Y));
    return both(copied, pld_read_async(s->host, sizeof s->host, the(s, Y)));
}

static pld_future poisson(struct scene *s) { return pld_random_poisson(the(s, Y), the(s, X), 7); }

static pld_future eigenvalues(struct scene *s) {
    return pld_tridiag_eigenvalues_between(side_of(the(s, Y)), the(s, COUNTER), side_of(the(s, X)),
                                           pld_slice(the(s, X), 1, SIDE), -1e6, 1e6, NULL);
}

static pld_future sort_pairs(struct scene *s) {
    return pld_sort_pairs(the(s, X), the(s, INDICES), PLD_ASCENDING);
}

static pld_future argsort(struct scene *s) {
    return pld_argsort(the(s, INDICES), the(s, X), PLD_DESCENDING);
}

static pld_future compact(struct scene *s) {
    return pld_compact(the(s, Y), the(s, COUNTER), the(s, X), the(s, INDICES));
}

static pld_future gather(struct scene *s) {
    return pld_gather(the(s, Y), the(s, X), the(s, INDICES));
}

static pld_future scan(struct scene *s) {
    return pld_scan(the(s, Y), PLD_SUM, PLD_EXCLUSIVE, the(s, X));
}

static pld_future transpose(struct scene *s) { return pld_transpose(the(s, A), the(s, A)); }

static pld_future rot(struct scene *s) {
    return pld_rot(the(s, X), the(s, Y), the(s, SCALAR), pld_int(2));
}

static pld_future dot(struct scene *s) { return pld_dot(the(s, SCALAR), the(s, X), the(s, Y)); }

static pld_future gemv(struct scene *s) {
    return pld_gemv(side_of(the(s, Y)), pld_int(2), the(s, B), side_of(the(s, X)), pld_int(1));
}

static pld_future sparse_gemv(struct scene *s) {
    return pld_gemv(side_of(the(s, Y)), pld_int(2), pld_transposed(the(s, SPARSE)),
                    side_of(the(s, X)), pld_int(0));
}

static pld_future gemm(struct scene *s) {
    return pld_gemm(the(s, C), the(s, SCALAR), the(s, A), the(s, B), pld_int(1));
}

static pld_future trsm(struct scene *s) {
    return pld_trsm(side_of(the(s, Y)), pld_int(1), the(s, A), PLD_LOWER, true);
}

/* ---- Tensors, and the types that take stand-ins */

static pld_array as_tensor(pld_array array) {
    return pld_reshaped(array, 3, (int64_t[]){2, SIDE / 2, SIDE});
}

static pld_future permute(struct scene *s) {
    const pld_array to = pld_reshaped(the(s, Y), 3, (int64_t[]){SIDE / 2, 2, SIDE});
    return pld_add(to, to, pld_permuted(as_tensor(the(s, X)), (int[]){1, 0, 2}));
}

static pld_future sort_bytes(struct scene *s) {
    s->made[0] = pld_like_as(the(s, X), PLD_U8);
    pld_copy(s->made[0], the(s, X));
    pld_sort_along(as_tensor(s->made[0]), 1, PLD_DESCENDING);
    return pld_copy(the(s, Y), s->made[0]);
}

static pld_future top(struct scene *s) {
    return pld_top(pld_slice(the(s, Y), 0, SIDE), pld_slice(the(s, INDICES), 0, SIDE), the(s, X),
                   PLD_DESCENDING);
}

static pld_future by_key(struct scene *s) {
    s->made[0] = pld_like(the(s, INDICES));
    return pld_reduce_by_key(s->made[0], the(s, Y), the(s, COUNTER), PLD_SUM, the(s, INDICES),
                             the(s, X));
}

static pld_future batch_gemm(struct scene *s) {
    return pld_gemm(as_tensor(the(s, Y)), pld_int(1), as_tensor(the(s, X)), the(s, A), pld_int(0));
}

static pld_future fft(struct scene *s) {
    s->made[0] = pld_matrix(PLD_C128, SIDE, SIDE / 2 + 1, PLD_ROW_MAJOR);
    pld_fft(s->made[0], PLD_FORWARD, PLD_AXIS(0) | PLD_AXIS(1), the(s, A));
    return pld_fft(the(s, C), PLD_INVERSE, PLD_AXIS(0) | PLD_AXIS(1), s->made[0]);
}

static pld_future convolve(struct scene *s) {
    return pld_convolve(the(s, Y), the(s, X), pld_slice(the(s, X), 0, 3), PLD_CYCLIC);
}

/* ---- The user's code */

PLD_FUNCTION(gap, double, (double, x, double, y), { return fabs(x - y); })
PLD_FUNCTION(cross, double, (pld_near_f64, u), { return PLD_AT(u, -1, 0) - PLD_AT(u, 1, 1); })
PLD_REDUCER(larger, double, -INFINITY, (a, b), { return a > b ? a : b; })

static pld_future map(struct scene *s) {
    return pld_map(the(s, Y), &gap, the(s, X), the(s, SCALAR));
}

static pld_future map_reduce(struct scene *s) {
    return pld_map_reduce(the(s, SCALAR), &larger, PLD_ALL, &gap, the(s, X), the(s, Y));
}

static pld_future stencil(struct scene *s) {
    const pld_window window = {.radius = 1, .edge = PLD_CYCLIC};
    return pld_stencil(the(s, C), &cross, &window, the(s, A));
}

static void give_halos(struct scene *s) {
    pld_distribute(the(s, A), &(pld_distribution){.kind = PLD_OVERLAP, .radius = 1});
}

static pld_status add_one(const pld_tile *tiles, const void *unused) {
    (void)unused;
    for (int64_t i = 0; i < tiles->rows; i++) ((double *)tiles->data)[i * tiles->row_stride]++;
    return PLD_OK;
}

static pld_future task(struct scene *s) {
    const pld_operand operand = {.array = the(s, Y), .access = PLD_READ_WRITE};
    pld_use(pld_cpus(0));
    return pld_task(&(pld_codelet){.name = "add_one", .cpu = add_one}, 1, &operand, NULL, 0);
}

/* The thirds become cells, each on another device, and the copy joins them. */
static pld_future tasks_on_slices(struct scene *s) {
    s->made[0] = pld_like(the(s, X));
    pld_copy(s->made[0], the(s, X));
    for (int i = 0; i < 3; i++) {
        const pld_array third = pld_slice(s->made[0], i * LENGTH / 3, (i + 1) * LENGTH / 3);
        pld_use(pld_on_device(pld_gpu_count() + i % (pld_device_count() - pld_gpu_count())));
        pld_task(&(pld_codelet){.name = "add_one", .cpu = add_one}, 1,
                 &(pld_operand){third, .access = PLD_READ_WRITE}, NULL, 0);
    }
    return pld_copy(the(s, Y), s->made[0]);
}

static pld_future deal(struct scene *s) {
    const pld_distribution cyclic = {.kind = PLD_BLOCK_CYCLIC, .tile = {SIDE / 2, SIDE / 2}};
    return pld_distribute(the(s, A), &cyclic);
}

static void deal_first(struct scene *s) { deal(s); }

/* The factor is converted, and the floats' copies are wider than the array. */
static pld_future scatter_floats(struct scene *s) {
    s->made[0] = pld_vector(PLD_F32, SIDE);
    s->made[1] = pld_vector(PLD_I32, SIDE);
    pld_distribute(s->made[0], &(pld_distribution){.kind = PLD_COPY, .combine = PLD_SUM});
    pld_minimum(s->made[1], pld_int(1), pld_at(the(s, X), 0));
    pld_scatter(s->made[0], PLD_SUM, s->made[1], pld_int(1));
    return pld_copy(side_of(the(s, Y)), s->made[0]);
}

static pld_future choose(struct scene *s) {
    s->made[0] = pld_like_as(the(s, X), PLD_I32);
    pld_less(s->made[0], the(s, X), pld_real(9));
    return pld_where(the(s, Y), s->made[0], the(s, X), the(s, Y));
}

static pld_future draw(struct scene *s) {
    s->made[0] = pld_scalar(PLD_I64);
    return pld_draw_normal(the(s, Y), s->made[0]);
}

/* Far from singular, and in either triangle positive definite. */
static pld_array dominant(struct scene *s) {
    s->made[0] = pld_like(the(s, A));
    pld_copy(s->made[0], the(s, A));
    pld_copy(pld_diagonal(s->made[0]), pld_real(1 << 20));
    return s->made[0];
}

static pld_future cholesky(struct scene *s) {
    pld_cholesky(dominant(s), PLD_LOWER);
    return pld_copy(the(s, C), s->made[0]);
}

static pld_future cholesky_in_place(struct scene *s) {
    for (int i = 0; i < LENGTH; i++) s->host[i] = i % (SIDE + 1) ? 1 : 2 * SIDE;
    s->made[0] = pld_wrap_matrix(PLD_F64, SIDE, SIDE, PLD_ROW_MAJOR, 0, s->host);
    pld_cholesky(s->made[0], PLD_LOWER);
    return pld_copy(the(s, C), s->made[0]);
}

static pld_future solve(struct scene *s) {
    return pld_solve(side_of(the(s, Y)), dominant(s), side_of(the(s, X)));
}

static pld_future least_squares(struct scene *s) {
    return pld_solve(pld_slice(the(s, Y), 0, 2), pld_block(dominant(s), 0, SIDE, 0, 2),
                     side_of(the(s, X)));
}

static pld_future pseudoinverse(struct scene *s) {
    return pld_pseudoinverse(the(s, C), the(s, A), 0);
}

static pld_future eigenvectors(struct scene *s) {
    const pld_array diagonal = side_of(the(s, X));
    return pld_tridiag_eigenvectors(side_of(the(s, Y)), the(s, C), diagonal,
                                    pld_slice(diagonal, 1, SIDE), NULL);
}

static pld_future sparse_trsm(struct scene *s) {
    return pld_trsm(side_of(the(s, Y)), pld_int(2), the(s, SPARSE), PLD_UPPER, true);
}

static pld_future record(struct scene *s) {
    if (pld_record_begin() == PLD_OK) {
        add(s);
        sum(s);
        pld_record_end(&s->graph);
    }
    return pld_all(0, NULL);
}

static void record_and_warm_up(struct scene *s) {
    record(s);
    for (int i = 0; i < 2; i++) pld_replay(s->graph);
}

static pld_future replay(struct scene *s) { return pld_replay(s->graph); }

// clang-format off
#define STEP(function) {.name = #function, .run = (function)}
#define MOVING(function) {.name = #function, .run = (function), .moves = true}

const struct step steps[] = {
    STEP(new_array), STEP(new_sparse), STEP(from_local), STEP(free_array), STEP(wrap),
    STEP(write_host), STEP(read_host), STEP(save_and_load), STEP(callback),
    MOVING(in_blocks), MOVING(in_copies),
    MOVING(sparse_in_blocks), MOVING(deal),
    STEP(add), STEP(shift), STEP(sum), STEP(reduce_2d), STEP(reduce_sparse), STEP(argmax),
    STEP(sort), STEP(scatter), STEP(eigenvalues), STEP(sort_pairs), STEP(argsort),
    STEP(compact), STEP(gather), STEP(scan), STEP(transpose), STEP(rot), STEP(dot),
    STEP(gemv), STEP(sparse_gemv), STEP(gemm), STEP(trsm),
    STEP(map), STEP(map_reduce), STEP(stencil), STEP(task), STEP(tasks_on_slices),
    STEP(record), STEP(poisson), STEP(scatter_floats), STEP(choose), STEP(draw),
    STEP(permute), STEP(sort_bytes), STEP(top), STEP(by_key), STEP(batch_gemm), STEP(fft),
    STEP(convolve), STEP(cholesky), STEP(cholesky_in_place), STEP(solve), STEP(least_squares),
    STEP(pseudoinverse), STEP(eigenvectors), STEP(sparse_trsm),
    {.name = "replay", .run = replay, .prepare = record_and_warm_up},
    {.name = "dealt_trsm", .run = trsm, .prepare = deal_first},
    {.name = "stencil_with_halos", .run = stencil, .prepare = give_halos},
    {.name = "scatter_and_merge", .run = scatter_and_merge, .prepare = give_private_copies},
};
// clang-format on

const int step_count = COUNT(steps);
