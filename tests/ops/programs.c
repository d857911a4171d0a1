/* Random programs: chains of operations on overlapping views of a few arrays.
 *
 * A program is submitted whole, and only then replayed on the reference, so that the test adds no
 * wait that could hide a missing dependency. What it reads on the way is kept for the replay. */
#include "tests/reference/operation.h"
#include "tests/support/suites.h"

#include <stdlib.h>
#include <string.h>

/* Small views of large arrays are served by parcels. */
static const struct batch {
    const char *setting;
    int programs, steps;
    int64_t side;      /* every dense matrix has at least this many rows and columns */
    int64_t view_side; /* no view of a matrix has more, and no vector more than its square */
    bool distributes;
} batches[] = {
    {"one-tile", 300, 60, 20, 20, false},
    {"one-tile", 40, 60, 20, 20, true},
    {"many-tiles", 100, 60, 20, 20, false},
    {"uneven-tiles", 100, 60, 20, 20, false},
    {"large-tiles", 4, 40, 400, 400, false},
    {"two-memories", 40, 60, 20, 20, false},
    {"two-memories", 40, 60, 20, 20, true},
    {"two-memories-large", 4, 40, 400, 400, false},
    {"two-memories-large", 4, 1000, 400, 20, false},
    {"three-memories", 40, 60, 20, 20, true},
    {"three-memories", 2, 40, 400, 400, true},
    {"gpu-one-tile", 60, 60, 20, 20, false},
    {"gpu-one-tile", 20, 60, 20, 20, true},
    {"gpu-many-tiles", 30, 60, 20, 20, false},
    {"gpu-large-tiles", 4, 40, 450, 450, false},
    {"gpu-large-tiles", 4, 600, 450, 20, false},
    {"gpus", 24, 60, 20, 20, true},
    {"gpus", 4, 40, 450, 450, true},
    {"gpus-uneven-tiles", 8, 60, 20, 20, false},
    {"gpus-uneven-tiles", 8, 60, 20, 20, true},
    {"ranks", 20, 60, 20, 20, true},
    {"ranks-uneven-tiles", 8, 60, 20, 20, false},
    {"ranks-uneven-tiles", 8, 60, 20, 20, true},
    {"unlike-ranks", 2, 40, 300, 300, true},
    {"unlike-ranks", 2, 200, 300, 20, false},
    {"gpu-ranks", 20, 60, 20, 20, true},
    {"gpu-ranks", 4, 40, 450, 450, true},
    {"gpu-ranks-uneven-tiles", 8, 60, 20, 20, false},
};

struct step {
    enum { STEP_CALL, STEP_WRITE, STEP_READ } kind;
    int number;
    const struct family *family;
    struct call call;
    struct model view;
    void *packed; /* what was written or read */
};

/* The first are of the program's own type. After them comes one matrix of each type. */
enum { VECTOR, WRAPPED_VECTOR, BY_ROWS, BY_COLUMNS, WRAPPED_MATRIX, SPARSE, SCALAR, OWN_ARRAYS };

struct program {
    uint64_t random;
    pld_type type;
    int64_t side, view_side;
    bool distributes;
    struct model arrays[OWN_ARRAYS + 4];
    struct step *steps;
    int count, number;
};

static int64_t below(struct program *p, int64_t limit) { return random_below(&p->random, limit); }
static bool one_in(struct program *p, int64_t n) { return below(p, n) == 0; }

static enum data random_data(struct program *p) {
    const enum data choices[] = {DATA_WHOLE, DATA_WHOLE, DATA_SPREAD, DATA_SPREAD, DATA_FACTORS};
    return one_in(p, 12) ? DATA_MIXED : choices[below(p, COUNT(choices))];
}

static void change_placement(struct program *p) {
    const bool owners_compute = p->distributes && one_in(p, 2);
    pld_use(placement_at(owners_compute ? ANYWHERE : (int)below(p, placement_count())).place);
}

static void create_array(struct program *p, int which) {
    int64_t rows = p->side + below(p, 5), columns = p->side + below(p, 5);
    struct recipe recipe = {.type = p->type, .shape = matrix_shape(rows, columns)};
    recipe.storage = one_in(p, 6) ? STORAGE_UNWRITTEN : STORAGE_OWNED;
    recipe.data = random_data(p);
    if (p->distributes && !one_in(p, 4)) recipe.spread = random_spread(&p->random);
    if (which >= OWN_ARRAYS) recipe.type = (pld_type)(PLD_I32 + which - OWN_ARRAYS);
    if (which == VECTOR || which == WRAPPED_VECTOR) recipe.shape = vector_shape(rows * columns + 1);
    if (which == WRAPPED_VECTOR || which == WRAPPED_MATRIX) recipe.storage = STORAGE_WRAPPED;
    if (which == BY_COLUMNS || (which == WRAPPED_MATRIX && one_in(p, 2)))
        recipe.layout = PLD_COLUMN_MAJOR;
    if (which == SCALAR) recipe.shape = scalar_shape();
    if (which == SPARSE) {
        recipe.shape = matrix_shape(p->view_side, p->view_side - 3);
        recipe.storage = STORAGE_SPARSE;
        recipe.entries = p->view_side * p->view_side / 6;
    }
    p->arrays[which] = mirror_create(&recipe, &p->random);
}

static struct shape random_shape(struct program *p) {
    struct shape sparse = p->arrays[SPARSE].shape;
    switch (below(p, 10)) {
    case 0: return one_in(p, 2) ? scalar_shape() : vector_shape(0);
    case 1: return one_in(p, 2) ? sparse : matrix_shape(sparse.columns, sparse.rows);
    case 2:
    case 3: return vector_shape(1 + below(p, p->view_side));
    case 4:
    case 5:
    case 6: return vector_shape(1 + below(p, p->view_side * p->view_side));
    default: break;
    }
    int64_t rows = 1 + below(p, p->view_side);
    return matrix_shape(rows, 1 + below(p, p->view_side));
}

static struct model some_line(struct program *p, struct model array) {
    if (array.source == MODEL_SPARSE) return model_values(array);
    if (array.shape.dimensions == 1) return array;
    int64_t choice = below(p, array.mirror->memory ? 3 : 4);
    if (choice == 0) return model_row(array, below(p, array.shape.rows));
    if (choice == 1) return model_column(array, below(p, array.shape.columns));
    return choice == 2 ? model_diagonal(array) : model_flat(array);
}

/* Returns false if the way that it chose does not lead to the shape. */
static bool try_view(struct model *view, struct program *p, struct model array,
                     struct shape shape) {
    if (array.shape.dimensions == 0) {
        *view = array;
        return shape.dimensions == 0;
    }
    if (shape.dimensions == 2 && array.shape.dimensions == 2 && array.source == MODEL_DENSE) {
        if (one_in(p, 2)) array = model_transposed(array);
        if (shape.rows > array.shape.rows || shape.columns > array.shape.columns) return false;
        int64_t row = below(p, array.shape.rows - shape.rows + 1);
        *view = model_block(array, row, below(p, array.shape.columns - shape.columns + 1), shape);
        return true;
    }
    if (shape.dimensions == 2 && shape.columns != 1) return false;

    struct model line = some_line(p, array);
    if (one_in(p, 3))
        line = model_strided(line, 1 + below(p, one_in(p, 2) ? 4 : line.shape.columns / 20 + 1));
    int64_t length = shape.rows * shape.columns, spare = line.shape.columns - length;
    if (spare < 0) return false;
    int64_t from = below(p, spare + 1);
    *view = shape.dimensions == 0 ? model_at(line, from) : model_slice(line, from, from + length);
    if (shape.dimensions == 2) *view = model_as_column(*view);
    return true;
}

/* Favours the array beneath `near`, if that is given. Has no type if no array is large enough. */
static struct model dense_view(struct program *p, pld_type type, struct shape shape,
                               const struct model *near) {
    for (int attempt = 0; attempt < 10000; attempt++) {
        struct model view, array = p->arrays[below(p, COUNT(p->arrays))];
        if (array.type != type || (near && array.mirror != near->mirror && !one_in(p, 3))) continue;
        if (try_view(&view, p, array, shape)) return view;
    }
    return (struct model){.source = MODEL_DENSE};
}

static struct model broadcast_operand(struct program *p, const struct call *call, int operand) {
    const struct need *need = &call->needs[operand];
    const struct model *out = &call->operands[0];
    struct shape shape = need->shape;
    int dimensions = shape.dimensions;
    switch (below(p, 16)) {
    case 0: return fitted_to(need, model_real(random_between(&p->random, -3, 3)));
    case 1: return model_int(below(p, 9) - 4);
    case 2:
        return dense_view(p, need_is_strict(need) ? PLD_I32 : random_type(&p->random),
                          scalar_shape(), out);
    case 3: shape = scalar_shape(); break;
    case 4: shape = dimensions == 2 ? vector_shape(shape.columns) : shape; break;
    case 5: shape = dimensions == 2 ? matrix_shape(shape.rows, 1) : shape; break;
    case 6:
        if (dimensions > 0) return model_index((int)below(p, dimensions), dimensions);
        break;
    case 7:
    case 8:
        if (is_like_output(call, operand)) return *out;
        break;
    default: break;
    }
    return dense_view(p, need->type, shape, out);
}

static struct model choose_operand(struct program *p, const struct call *call, int operand) {
    const struct need *need = &call->needs[operand];
    struct model sparse = p->arrays[SPARSE];
    if (need->shape.rows != sparse.shape.rows) sparse = model_transposed(sparse);
    if (need->use >= USE_REDUCED && need->type == sparse.type && need->shape.dimensions == 2 &&
        need->shape.rows == sparse.shape.rows && need->shape.columns == sparse.shape.columns &&
        !one_in(p, 3))
        return one_in(p, 2) ? sparse : model_with_zeros(sparse);
    if (need->use == USE_BROADCAST) return broadcast_operand(p, call, operand);
    return dense_view(p, need->type, need->shape, operand ? &call->operands[0] : NULL);
}

static struct step *add_step(struct program *p, struct step step) {
    step.number = p->number;
    p->steps[p->count] = step;
    return &p->steps[p->count++];
}

static void *random_values(struct program *p, struct model view, enum data data) {
    return random_elements(view.type, model_size(&view), data, &p->random);
}

static void *add_write(struct program *p, struct model view, void *packed) {
    return add_step(p, (struct step){.kind = STEP_WRITE, .view = view, .packed = packed})->packed;
}

static void *add_read(struct program *p, struct model view) {
    void *packed = allocate(model_size(&view), element_types[view.type].size);
    return add_step(p, (struct step){.kind = STEP_READ, .view = view, .packed = packed})->packed;
}

static void write_view(struct program *p, struct model view, void *packed) {
    add_write(p, view, packed);
    if (one_in(p, 4))
        OK(pld_write(view.array, packed, model_bytes(&view)));
    else
        pld_write_async(view.array, packed, model_bytes(&view));
}

static void read_view(struct program *p, struct model view) {
    void *packed = add_read(p, view);
    if (one_in(p, 10))
        OK(pld_read(packed, model_bytes(&view), view.array));
    else
        pld_read_async(packed, model_bytes(&view), view.array);
}

/* The largest families are listed again. */
static const struct family *const families[] = {ALL_FAMILIES, &elementwise_family, &reduce_family,
                                                &elementwise_family, &blas1_family};

/* Whether one of the two would spoil the other. */
static bool operands_clash(const struct call *call, int a, int b) {
    const struct need *first = &call->needs[a], *second = &call->needs[b];
    const bool are_outputs = first->use == USE_OUTPUT && second->use == USE_OUTPUT;
    return ((are_outputs && !call->outputs_may_overlap) ||
            (need_is_special(first) && need_is_special(second))) &&
           models_overlap(&call->operands[a], &call->operands[b]);
}

static bool choose_operands(struct program *p, struct call *call) {
    for (int i = 0; i < call->count; i++) {
        call->operands[i] = choose_operand(p, call, i);
        if (call->operands[i].source == MODEL_DENSE && !call->operands[i].type) return false;
        for (int k = 0; k < i; k++)
            if (operands_clash(call, k, i)) return false;
    }
    return true;
}

static bool keeps_to_one_order;

static bool plan_step(struct program *p, struct step *step) {
    step->family = families[below(p, COUNT(families))];
    if (keeps_to_one_order && family_adds_in_any_order(step->family)) return false;
    int operations = 0;
    while (step->family->operation(operations)) operations++;
    if (operations == 0) return false;
    step->call = (struct call){.operation = step->family->operation((int)below(p, operations))};
    if (step->call.operation->real_only && !element_types[p->type].is_real) return false;
    return step->family->plan(&step->call, p->type, random_shape(p), &p->random) &&
           choose_operands(p, &step->call);
}

static void prepare_operands(struct program *p, const struct call *call) {
    for (int i = 0; i < call->count; i++) {
        const struct need *need = &call->needs[i];
        struct model view = call->operands[i];
        if (view.source == MODEL_SPARSE) view = model_values(p->arrays[SPARSE]);
        if (need->must_be_finite && view.mirror)
            write_view(p, view, random_values(p, view, need->data));
        if (need->combine && view.mirror && p->distributes && one_in(p, 2))
            spread_apply(view.mirror->array, SPREAD_COMBINED, need->combine, &p->random);
    }
    for (int i = 0; i < call->count; i++)
        if (need_is_special(&call->needs[i]))
            write_view(p, call->operands[i], special_elements(call, i, &p->random));
}

static void call_operation(struct program *p) {
    struct step step = {.kind = STEP_CALL};
    while (!plan_step(p, &step)) continue;
    const struct call *call = &step.call;
    prepare_operands(p, call);
    pld_future future = step.family->submit(call);
    add_step(p, step);

    /* The reference goes on from the library's own rounding, so it must see that. */
    for (int i = 0; i < call->count; i++)
        if (call->needs[i].use == USE_OUTPUT && (call->rounds || one_in(p, 3)))
            read_view(p, call->operands[i]);
    if (one_in(p, 30)) DONE(future);
}

static void touch_wrapped_memory(struct program *p) {
    struct model array = p->arrays[one_in(p, 2) ? WRAPPED_VECTOR : WRAPPED_MATRIX];
    struct model all = model_of_storage(array.mirror);
    pld_access access = (pld_access)(PLD_READ + below(p, 3));
    OK(pld_acquire(array.array, access));
    if (access != PLD_WRITE) memcpy(add_read(p, all), array.mirror->memory, model_bytes(&all));
    if (access != PLD_READ)
        memcpy(array.mirror->memory, add_write(p, all, random_values(p, all, random_data(p))),
               model_bytes(&all));
    OK(pld_release(array.array));
}

/* Frees an array that still has work pending. */
static void replace_array(struct program *p) {
    int which = (int)below(p, COUNT(p->arrays));
    struct model array = p->arrays[which];
    if (array.mirror->memory) return;
    read_view(p, which == SPARSE ? model_values(array) : array);
    pld_free(array.array);
    array.mirror->freed = true;
    create_array(p, which);
}

static void distribute_array(struct program *p) {
    const pld_array array = p->arrays[below(p, COUNT(p->arrays))].array;
    spread_apply(array, random_spread(&p->random), NULL, &p->random);
}

static void take_step(struct program *p) {
    int64_t choice = below(p, 100);
    if (one_in(p, 4)) change_placement(p);
    if (p->distributes && one_in(p, 5)) distribute_array(p);
    if (one_in(p, 12))
        spread_apply(p->arrays[below(p, COUNT(p->arrays))].array, SPREAD_CELLS, NULL, &p->random);
    if (choice < 76) {
        call_operation(p);
    } else if (choice < 94) {
        struct model view = dense_view(p, p->type, random_shape(p), NULL);
        if (choice < 88)
            write_view(p, view, random_values(p, view, random_data(p)));
        else
            read_view(p, view);
    } else if (choice < 97) {
        touch_wrapped_memory(p);
    } else {
        replace_array(p);
    }
}

static void replay(const struct program *p, int index) {
    const char *last_call = "none";
    for (const struct step *step = p->steps; step < p->steps + p->count; step++) {
        name_row("program %d, of %s; step %d; last call: %s", index, element_types[p->type].name,
                 step->number, last_call);
        if (step->kind == STEP_WRITE) model_write(&step->view, step->packed);
        if (step->kind == STEP_READ) model_expect(&step->view, step->packed);
        if (step->kind == STEP_CALL) {
            step->family->compute(&step->call);
            last_call = step->call.operation->name;
        }
        free(step->packed);
    }
}

static void run_program(const struct batch *batch, int index) {
    struct program p = {.type = (pld_type)(PLD_I32 + index % 4),
                        .side = batch->side,
                        .view_side = batch->view_side,
                        .distributes = batch->distributes};
    if (!begin_row("program %d, of %s", index, element_types[p.type].name)) return;
    p.random = row_seed();
    /* A call may bring two writes of each operand, and a read. */
    p.steps = allocate((int64_t)batch->steps * (3 * MOST_OPERANDS + 1), sizeof *p.steps);

    for (int i = 0; i < COUNT(p.arrays); i++) {
        change_placement(&p);
        create_array(&p, i);
    }
    for (p.number = 0; p.number < batch->steps; p.number++) take_step(&p);
    OK(pld_sync());

    replay(&p, index);
    name_row("program %d, of %s; at its end", index, element_types[p.type].name);
    mirror_finish_all();
    free(p.steps);
}

static void run_batches(void) {
    int index = 0;
    for (const struct batch *batch = batches; batch < batches + COUNT(batches); batch++)
        for (int i = 0; i < batch->programs && !strcmp(batch->setting, current_setting()->name);
             i++)
            run_program(batch, index++);
}

START_TEST(programs_match_the_reference) {
    if (start_runtime(setting_at(_i))) run_batches();
}
END_TEST

START_TEST(programs_give_the_same_bits_without_the_window) {
    keeps_to_one_order = true;
    run_both_ways(setting_at(_i), run_batches);
    keeps_to_one_order = false;
}
END_TEST

void add_program_tests(Suite *suite) {
    for (int i = 0; i < COUNT(batches); i++)
        if (i == 0 || strcmp(batches[i].setting, batches[i - 1].setting) != 0)
            add_test_in(suite, programs_match_the_reference, batches[i].setting);
    add_test_in(suite, programs_give_the_same_bits_without_the_window,
                "one-tile large-tiles gpu-one-tile gpu-large-tiles unlike-ranks");
}
