#include "codelets/reduce/reduce_values.h"

#define SAME(NAME, T, CLASS, short_name, ...) \
    PLD_FUNCTION(same_##short_name, T, (T, x), { return x; })
ELEMENT_TYPES(SAME, )

const pld_function *function_same(pld_type type) {
#define SAME_ROW(NAME, T, CLASS, short_name, ...) [NAME] = &same_##short_name,
    static const pld_function *const functions[] = {ELEMENT_TYPES(SAME_ROW, )};
    return functions[type];
}

void values_of(struct values *values, const pld_tile *tiles, const struct reduce_argument *argument,
               int64_t short_row, int64_t many_rows) {
    const pld_internal_code *code = &argument->function->pld_code;
    const pld_tile *inputs = &tiles[REDUCE_INPUT];
    int64_t rows = 0, columns = 0, votes = 0; /* for going down */
    values->is_pairs = true;
    for (int k = 0; k < code->count; k++) {
        if (parameter_kind(&code->parameters[k]) != PLD_INTERNAL_ELEMENT) continue;
        const pld_tile *x = &inputs[k];
        rows = x->rows, columns = x->columns;
        if (tile_source(x) != TILE_MEMORY || (rows > 1 && !x->row_stride) ||
            (columns > 1 && !x->column_stride))
            continue;
        values->is_pairs = false;
        votes += x->row_stride < x->column_stride ? 1 : -1;
    }
    const bool is_whole = argument->over == REDUCE_WHOLE;
    bool down = votes > 0;
    if (values->is_pairs) down = is_whole ? rows > columns : rows >= many_rows;
    if (columns == 1 || (!is_whole && columns < short_row && rows > columns)) down = true;
    if (rows == 1) down = false;

    struct function_walk *walk = &values->walk;
    function_walk(walk, argument->function, inputs, rows, columns, down, is_whole);
    if (is_whole && (!rows || !columns)) walk->lines = 1, walk->width = 0;
    values->along = is_whole ? walk->lines == 1 || walk->width >= walk->lines : !down;
    values->is_whole = is_whole;
    values->flops = argument->flops;
}

struct lines values_lines(const struct values *values) {
    const int64_t lines = values->walk.lines, width = values->walk.width;
    struct lines x = {.count = lines, .length = width, .line_stride = width, .stride = 1};
    if (!values->along) x = lines_crossed(x);
    x.whole = values->is_whole && x.count > 1;
    return x;
}
