#include "tests/reference/model.h"

#include <stdlib.h>
#include <string.h>

static struct mirror *mirrors;

static void create_owned(struct model *model) {
    struct shape shape = model->shape;
    if (shape.dimensions == 0)
        model->array = pld_scalar(model->type);
    else if (shape.dimensions == 1)
        model->array = pld_vector(model->type, shape.columns);
    else
        model->array = pld_matrix(model->type, shape.rows, shape.columns, model->layout);
}

/* Wrapped memory has guard elements before it, after it and between its rows. They also vary its
 * alignment. */
static void create_wrapped(struct model *model, enum data data, uint64_t *random) {
    struct mirror *mirror = model->mirror;
    struct shape shape = model->shape;
    bool by_columns = model->layout == PLD_COLUMN_MAJOR;
    int64_t *leading = by_columns ? &model->column_stride : &model->row_stride;
    *leading += random_below(random, 4);
    model->offset = random_below(random, 4);
    mirror->count = model->offset + *leading * (by_columns ? shape.columns : shape.rows) + 2;
    mirror->values = random_elements(model->type, mirror->count, data, random);

    size_t size = element_types[model->type].size;
    mirror->memory = allocate(mirror->count, size);
    memcpy(mirror->memory, mirror->values, (size_t)mirror->count * size);
    void *first = (char *)mirror->memory + (size_t)model->offset * size;
    model->array = shape.dimensions == 1 ? pld_wrap_vector(model->type, shape.columns, first)
                                         : pld_wrap_matrix(model->type, shape.rows, shape.columns,
                                                           model->layout, *leading, first);
}

static void create_sparse(struct model *model, uint64_t *random) {
    struct mirror *mirror = model->mirror;
    struct shape shape = model->shape;
    int64_t size = model_size(model), stored = 0;
    int64_t *starts = allocate(shape.rows + 1, sizeof *starts);
    int64_t *rows = allocate(mirror->count, sizeof *rows);
    int64_t *columns = allocate(mirror->count, sizeof *columns);
    mirror->slots = allocate(size, sizeof *mirror->slots);

    for (int64_t r = 0, at = 0; r < shape.rows; starts[++r] = stored)
        for (int64_t c = 0; c < shape.columns; c++, at++) {
            mirror->slots[at] = -1;
            if (random_below(random, size - at) >= mirror->count - stored) continue;
            rows[stored] = r;
            columns[stored] = c;
            mirror->slots[at] = stored++;
        }

    model->source = MODEL_SPARSE;
    model->array =
        random_below(random, 2)
            ? pld_sparse(model->type, shape.rows, shape.columns, starts, columns, mirror->values)
            : pld_sparse_from_triplets(model->type, shape.rows, shape.columns, stored, rows,
                                       columns, mirror->values);
    free(starts);
    free(rows);
    free(columns);
}

struct model mirror_create(const struct recipe *recipe, uint64_t *random) {
    struct mirror *mirror = allocate(1, sizeof *mirror);
    struct shape shape = recipe->shape;
    bool by_columns = recipe->layout == PLD_COLUMN_MAJOR;
    struct model model = {.type = recipe->type,
                          .shape = shape,
                          .layout = by_columns ? PLD_COLUMN_MAJOR : PLD_ROW_MAJOR,
                          .mirror = mirror,
                          .row_stride = by_columns ? 1 : shape.columns,
                          .column_stride = by_columns ? shape.rows : 1};
    mirror->type = recipe->type;
    mirror->count = recipe->storage == STORAGE_SPARSE ? recipe->entries : model_size(&model);

    /* An array may be distributed before it has values, or after. */
    enum spread spread = recipe->spread;
    switch (recipe->storage) {
    case STORAGE_OWNED:
        mirror->values = random_elements(model.type, mirror->count, recipe->data, random);
        create_owned(&model);
        if (spread && spread != SPREAD_CELLS && random_below(random, 2)) {
            spread_apply(model.array, spread, recipe->combine, random);
            spread = NO_SPREAD;
        }
        OK(pld_write(model.array, mirror->values, model_bytes(&model)));
        break;
    case STORAGE_UNWRITTEN:
        mirror->values = allocate(mirror->count, element_types[model.type].size);
        create_owned(&model);
        break;
    case STORAGE_WRAPPED: create_wrapped(&model, recipe->data, random); break;
    case STORAGE_SPARSE:
        mirror->values = random_elements(model.type, mirror->count, recipe->data, random);
        create_sparse(&model, random);
    }
    OK(pld_check(model.array));
    if (spread) spread_apply(model.array, spread, recipe->combine, random);
    mirror->array = model.array;
    mirror->next = mirrors;
    mirrors = mirror;
    return model;
}

static void compare_and_free(struct mirror *mirror) {
    struct model all = model_of_storage(mirror);
    size_t bytes = model_bytes(&all);
    if (!mirror->memory) {
        mirror->memory = allocate(mirror->count, element_types[mirror->type].size);
        OK(pld_read(mirror->memory, bytes,
                    mirror->slots ? pld_values(mirror->array) : mirror->array));
    }
    DONE(pld_free(mirror->array));
    if (memcmp(mirror->memory, mirror->values, bytes) != 0) model_expect(&all, mirror->memory);
}

void mirror_finish_all(void) {
    struct mirror *mirror = mirrors;
    mirrors = NULL;
    while (mirror) {
        struct mirror *next = mirror->next;
        if (!mirror->freed) compare_and_free(mirror);
        free(mirror->values);
        free(mirror->slack);
        free(mirror->memory);
        free(mirror->slots);
        free(mirror);
        mirror = next;
    }
}
