#include "tests/reference/operation.h"

#include <stdlib.h>

enum { ALL, BY_INDEX, TO_TOLERANCE, BETWEEN };
enum { OUT, DIAGONAL, OFF_DIAGONAL, FOUND };

static const struct operation table[] = {
    [ALL] = {"all eigenvalues", true},
    [BY_INDEX] = {"eigenvalues by index", true},
    [TO_TOLERANCE] = {"eigenvalues to a tolerance", true},
    [BETWEEN] = {"eigenvalues between", true},
};

static const struct operation *operation_at(int index) {
    return index < COUNT(table) ? &table[index] : NULL;
}

static struct need vector_need(enum use use, pld_type type, int64_t length) {
    return (struct need){.use = use,
                         .type = type,
                         .shape = vector_shape(length),
                         .data = DATA_SPREAD,
                         .must_be_finite = use != USE_OUTPUT};
}

static bool plan(struct call *call, pld_type type, struct shape shape, uint64_t *random) {
    /* The reference takes quadratic time. */
    int64_t length = shape.columns, order = length > 1000 ? 150 + length % 150 : length;
    if (shape.dimensions != 1 || (length > 48 && length <= 1000)) return false;

    int64_t kind = call->operation - table, wanted = order;
    if (kind == TO_TOLERANCE) call->options.tolerance = pow(10, random_between(random, -9, 0));
    if (kind == BY_INDEX || kind == BETWEEN) {
        call->options.first = random_below(random, order / 2 + 1);
        wanted = random_below(random, order - call->options.first + 1);
    }
    call->low = random_below(random, 4) ? random_between(random, -90, 10) : -INFINITY;
    call->high = random_below(random, 4) ? random_between(random, 10, 90) : INFINITY;

    call->count = kind == BETWEEN ? 4 : 3;
    call->rounds = true;
    call->needs[OUT] = vector_need(USE_OUTPUT, type, wanted);
    call->needs[DIAGONAL] = vector_need(USE_DENSE, type, order);
    call->needs[OFF_DIAGONAL] = vector_need(USE_DENSE, type, order ? order - 1 : 0);
    call->needs[FOUND] = (struct need){.use = USE_OUTPUT,
                                       .type = random_below(random, 2) ? PLD_I64 : PLD_I32,
                                       .shape = scalar_shape(),
                                       .data = DATA_SPREAD};
    return true;
}

static pld_future submit(const struct call *call) {
    const struct model *operands = call->operands;
    if (call->operation == &table[BETWEEN])
        return pld_tridiag_eigenvalues_between(
            operands[OUT].array, operands[FOUND].array, operands[DIAGONAL].array,
            operands[OFF_DIAGONAL].array, call->low, call->high, &call->options);
    return pld_tridiag_eigenvalues(operands[OUT].array, operands[DIAGONAL].array,
                                   operands[OFF_DIAGONAL].array,
                                   call->operation == &table[ALL] ? NULL : &call->options);
}

struct matrix {
    int64_t order;
    number *diagonal, *squares; /* squares[i] couples rows i - 1 and i */
    number radius;              /* bounds every eigenvalue */
};

/* By Sylvester's law of inertia: the negative pivots of the shifted matrix. */
static int64_t count_up_to(const struct matrix *matrix, number shift) {
    if (isinf(shift)) return shift < 0 ? 0 : matrix->order;
    int64_t count = 0;
    number pivot = 1;
    for (int64_t i = 0; i < matrix->order; i++) {
        pivot = matrix->diagonal[i] - shift - matrix->squares[i] / pivot;
        if (pivot == 0) pivot = -1e-2000L;
        count += pivot < 0;
    }
    return count;
}

static number eigenvalue(const struct matrix *matrix, int64_t index) {
    number low = -matrix->radius, high = matrix->radius;
    for (int step = 0; step < 62; step++) {
        number middle = (low + high) / 2;
        *(count_up_to(matrix, middle) > index ? &high : &low) = middle;
    }
    return high;
}

static struct matrix read_matrix(const struct model *diagonal, const struct model *off_diagonal) {
    int64_t order = model_size(diagonal);
    struct matrix matrix = {order, allocate(order, sizeof(number)), allocate(order, sizeof(number)),
                            0};
    for (int64_t i = 0; i < order; i++) {
        number coupling = i ? model_get(off_diagonal, 0, i - 1) : 0;
        matrix.diagonal[i] = model_get(diagonal, 0, i);
        matrix.squares[i] = coupling * coupling;
        matrix.radius = fmaxl(matrix.radius, 3 * fmaxl(fabsl(matrix.diagonal[i]), fabsl(coupling)));
    }
    return matrix;
}

static bool compute(const struct call *call) {
    const struct model *out = &call->operands[OUT];
    struct matrix matrix = read_matrix(&call->operands[DIAGONAL], &call->operands[OFF_DIAGONAL]);
    int64_t from = 0, to = matrix.order;
    if (call->operation == &table[BETWEEN]) {
        from = count_up_to(&matrix, call->low);
        to = count_up_to(&matrix, call->high);
        model_set(&call->operands[FOUND], 0, 0, (struct estimate){(number)(to - from), 0});
    }
    from += call->options.first;

    number norm = fmaxl(-eigenvalue(&matrix, 0), eigenvalue(&matrix, matrix.order - 1));
    number slack = call->options.tolerance + 4 * element_types[out->type].epsilon * norm;
    for (int64_t i = 0; i < model_size(out) && from + i < to; i++)
        model_set(out, 0, i, (struct estimate){eigenvalue(&matrix, from + i), slack});
    free(matrix.diagonal);
    free(matrix.squares);
    return true;
}

const struct family eigen_family = {operation_at, plan, submit, compute};
