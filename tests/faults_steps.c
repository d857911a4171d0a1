#include "tests/faults.h"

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
    s->made[0] = pld_like(s->is[X]);
    pld_negate(s->made[0], s->is[X]);
    return pld_copy(s->is[Y], s->made[0]);
}

static pld_future new_sparse(struct scene *s) {
    s->made[0] = banded_matrix();
    return pld_copy(s->is[A], s->made[0]);
}

static pld_future from_local(struct scene *s) {
    s->made[0] = pld_vector_from_local(PLD_F64, pld_rank() ? 0 : LENGTH, s->host);
    return pld_copy(s->is[Y], s->made[0]);
}

static pld_future free_array(struct scene *s) {
    s->made[0] = pld_like(s->is[X]);
    pld_copy(s->made[0], s->is[X]);
    const pld_future copied = pld_copy(s->is[Y], s->made[0]);
    return both(copied, pld_free(s->made[0]));
}

static pld_future wrap(struct scene *s) {
    s->made[0] = pld_wrap_vector(PLD_F64, LENGTH, s->host);
    pld_add(s->made[0], s->made[0], s->is[X]);
    if (pld_acquire(s->made[0], PLD_READ) == PLD_OK) pld_release(s->made[0]);
    return pld_copy(s->is[Y], s->made[0]);
}

static pld_future write_host(struct scene *s) {
    return pld_write_async(s->is[Y], s->host, sizeof s->host);
}

static pld_future read_host(struct scene *s) {
    return pld_read_async(s->host, SIDE * sizeof *s->host, side_of(s->is[X]));
}

static pld_future in_blocks(struct scene *s) {
    return pld_distribute(s->is[X], &(pld_distribution){.kind = PLD_BLOCK});
}

static pld_future in_copies(struct scene *s) {
    return pld_distribute(s->is[A], &(pld_distribution){.kind = PLD_COPY});
}

static pld_future sparse_in_blocks(struct scene *s) {
    return pld_distribute(s->sparse, &(pld_distribution){.kind = PLD_BLOCK});
}

static pld_future save_and_load(struct scene *s) {
    const pld_future saved = pld_save(s->path, s->is[A]);
    s->made[0] = pld_load(s->path, &(pld_load_options){.type = PLD_F64});
    return both(saved, pld_copy(s->is[B], s->made[0]));
}

static pld_status pass_on(pld_status status, void *unused) {
    (void)unused;
    return status;
}

static pld_future callback(struct scene *s) {
    return pld_then(pld_negate(s->is[Y], s->is[X]), pass_on, NULL);
}

/* ---- Operations */

static pld_future add(struct scene *s) { return pld_add(s->is[Y], s->is[Y], s->is[X]); }

static pld_future shift(struct scene *s) {
    return pld_copy(pld_slice(s->is[X], 1, LENGTH), pld_slice(s->is[X], 0, LENGTH - 1));
}

static pld_future sum(struct scene *s) {
    return pld_reduce(s->is[SCALAR], PLD_SUM, PLD_ALL, s->is[X]);
}

static pld_future reduce_2d(struct scene *s) {
    return pld_reduce_2d(s->is[SCALAR], PLD_SUM, PLD_EACH_COLUMN, PLD_MAX, s->is[A]);
}

static pld_future reduce_sparse(struct scene *s) {
    return pld_reduce(side_of(s->is[Y]), PLD_SUM, PLD_EACH_COLUMN, s->sparse);
}

static pld_future argmax(struct scene *s) { return pld_argmax(s->is[COUNTER], PLD_ALL, s->is[X]); }

static pld_future sort(struct scene *s) { return pld_sort(s->is[X], PLD_DESCENDING); }

static pld_future scatter(struct scene *s) {
    return pld_scatter(s->is[Y], PLD_SUM, s->is[INDICES], s->is[X]);
}

static pld_future eigenvalues(struct scene *s) {
    return pld_tridiag_eigenvalues_between(side_of(s->is[Y]), s->is[COUNTER], side_of(s->is[X]),
                                           pld_slice(s->is[X], 1, SIDE), -1e6, 1e6, NULL);
}

// clang-format off
#define STEP(function) {#function, function, -1}
#define REWRITING(function, operand) {#function, function, operand}

const struct step steps[] = {
    STEP(new_array), STEP(new_sparse), STEP(from_local), STEP(free_array), STEP(wrap),
    STEP(write_host), STEP(read_host), REWRITING(in_blocks, X), REWRITING(in_copies, A),
    REWRITING(sparse_in_blocks, ENTRIES),
    STEP(save_and_load), STEP(callback), STEP(add), STEP(shift), STEP(sum), STEP(reduce_2d),
    STEP(reduce_sparse), STEP(argmax), STEP(sort), STEP(scatter), STEP(eigenvalues),
};
// clang-format on

const int step_count = COUNT(steps);
