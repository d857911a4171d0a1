/* Turns steps into a program. Two operands of a pass are the very same elements, or share none
 * that it writes. So each element depends only on those in its own place, or in its own line. */
#include "codelets/fuse/program.h"

#include "codelets/map/map.h"
#include "codelets/reduce/reducer.h"

#include <stddef.h>

_Static_assert((int)PASS_MOST_INPUTS == FUNCTION_MOST_OPERANDS, "an input for each parameter");
_Static_assert(PASS_MOST_TILES == REDUCE_INPUT + PASS_MOST_INPUTS, "and a reduction's own");

enum { SHORTEST_ROW = 16 };  /* shorter ones are reduced across memory, in another order */
enum { COSTLY_FLOPS = 256 }; /* for each element of a user's function: memory then hardly counts */

/* ---- What a step is made of */

/* Its tiles are: outputs, then inputs from `first_input` on. */
struct shape {
    int outputs, first_input, end;
    const pld_function *function;
    const struct reduce_argument *reduction;
    const pld_tile *guide; /* which has the step's elements */
    bool down;
};

static bool is_whole_operand(const struct pass_step *step, const struct shape *shape, int i) {
    if (shape->function)
        return i >= shape->first_input &&
               parameter_kind(&shape->function->pld_code.parameters[i - shape->first_input]) ==
                   PLD_INTERNAL_POINTER;
    if (shape->reduction) return false;
    const struct elementwise_argument *argument = step->argument;
    return i >= shape->end - elementwise_formulas[argument->operation].factors;
}

/* Only what does not depend on the order of the elements; and sums of rows, whose order a pass
 * keeps. */
static bool takes_reduction(const pld_tile *tiles, const struct reduce_argument *argument) {
    const struct rule rule = rule_of(tiles, argument);
    const pld_tile *x = &tiles[REDUCE_INPUT];
    const bool has_no_order = rule.method == WRAPPING_SUM || rule.method == LEAST_KEY;
    if (argument->over == REDUCE_WHOLE) return has_no_order || rule.method == EXACT_SUM;
    return (has_no_order || (rule.method == REAL_SUM && type_is_real(rule.type))) &&
           !argument->function && argument->first && argument->last && x->rows > 1 &&
           x->columns >= SHORTEST_ROW && x->columns <= PASS_LONGEST_ROW && x->column_stride == 1 &&
           x->row_stride >= x->columns;
}

static struct shape shape_of(const struct pass_step *step) {
    struct shape shape = {1, 1, .guide = step->tiles};
    if (step->kernel == &elementwise_kernel) {
        const struct formula *formula =
            &elementwise_formulas[((const struct elementwise_argument *)step->argument)->operation];
        shape.outputs = shape.first_input = formula->outputs;
        shape.end = formula->outputs + formula->inputs + formula->factors;
    } else if (step->kernel == &map_kernel) {
        shape.function = ((const struct map_argument *)step->argument)->function;
        shape.end = 1 + shape.function->pld_code.count;
    } else if (step->kernel == &reduce_kernel && takes_reduction(step->tiles, step->argument)) {
        shape.reduction = step->argument;
        shape.function = shape.reduction->function;
        shape.outputs = shape.first_input = REDUCE_INPUT;
        shape.end = REDUCE_INPUT + shape.reduction->inputs;
        for (int i = shape.end - 1; i >= REDUCE_INPUT; i--)
            if (!is_whole_operand(step, &shape, i)) shape.guide = &step->tiles[i];
    } else {
        return (struct shape){0};
    }
    shape.down = runs_down(shape.guide);
    return shape;
}

static int64_t size_of(const struct pass_step *step, const struct shape *shape) {
    const int64_t size = shape->guide ? shape->guide->rows * shape->guide->columns : 0;
    return shape->function && step->flops > COSTLY_FLOPS * (double)size ? 0 : size;
}

int64_t pass_step_size(const struct pass_step *step) {
    const struct shape shape = shape_of(step);
    return size_of(step, &shape);
}

/* ---- Operands */

/* How a step's elements stand to the pass's: alike; in one line; or one for each line. */
enum fit { NO_FIT, ALIKE, FLAT, ONE_A_LINE };

static enum fit fit_of(const struct pass *pass, const struct shape *shape) {
    const int64_t lines = shape->down ? shape->guide->columns : shape->guide->rows,
                  width = shape->down ? shape->guide->rows : shape->guide->columns;
    if (lines == pass->lines && width == pass->width) return ALIKE;
    if (lines == 1 && width == pass->lines * pass->width) return FLAT;
    return lines == 1 && width == pass->lines && pass->has_rows && !shape->reduction ? ONE_A_LINE
                                                                                     : NO_FIT;
}

static struct pass_operand operand_of(const struct pass *pass, const pld_tile *tile,
                                      struct pass_place place, bool down, enum fit fit) {
    struct walker walker = walker_of(tile, down);
    if (fit == FLAT) walker.line_stride = pass->width * walker.step;
    if (fit == ONE_A_LINE) walker.line_stride = walker.step, walker.step = 0;
    if (fit == NO_FIT || pass->lines == 1) walker.line_stride = 0;
    if (fit == NO_FIT || pass->width == 1) walker.step = 0;
    const int64_t size = (int64_t)type_size(tile->type),
                  rows = (tile->rows - 1) * tile->row_stride * size,
                  columns = (tile->columns - 1) * tile->column_stride * size;
    return (struct pass_operand){walker,
                                 tile,
                                 place,
                                 place.offset + least_of(rows, 0) + least_of(columns, 0),
                                 place.offset + most_of(rows, 0) + most_of(columns, 0) + size,
                                 .value = PASS_NONE,
                                 .store = PASS_NONE};
}

static bool are_same(const struct pass_operand *a, const struct pass_operand *b) {
    const struct walker *x = &a->walker, *y = &b->walker;
    if (a->place.storage != b->place.storage || x->type != y->type || x->step != y->step ||
        x->line_stride != y->line_stride)
        return false;
    if (a->place.storage) return a->low == b->low && a->high == b->high;
    return x->is_index == y->is_index &&
           !memcmp(&x->value, &y->value, x->is_index ? sizeof x->value : type_size(x->type));
}

/* Two columns of one matrix span the same bytes, and share none. */
static bool may_overlap(const struct pass_operand *a, const struct pass_operand *b) {
    if (!a->place.storage || a->place.storage != b->place.storage || a->high <= b->low ||
        b->high <= a->low)
        return false;
    const int64_t pitch = a->walker.step * (int64_t)type_size(a->walker.type);
    return a->walker.line_stride || b->walker.line_stride || a->walker.step != b->walker.step ||
           !pitch || (a->low - b->low) % pitch == 0;
}

/* A later step could not take a narrow result from its slot, where it has too many bits. */
static bool clashes(const struct pass *pass, const struct pass_operand *new, bool writes) {
    if (pass->lines > 1 && new->place.storage &&new->walker.line_stride > 0 &&
        new->walker.line_stride < new->walker.step)
        return true; /* a transposed operand has a better kernel of its own */
    for (const struct pass_operand *old = pass->operands;
         old < pass->operands + pass->operand_count; old++)
        if ((writes || old->is_written) && may_overlap(old, new) &&
            (new->is_apart || old->is_apart || !are_same(old, new) ||
             (old->is_written && type_is_narrow(old->walker.type))))
            return true;
    return false;
}

static uint8_t enter(struct pass *pass, const struct pass_operand *new) {
    int i = 0;
    while (i < pass->operand_count &&
           (pass->operands[i].is_apart != new->is_apart || !are_same(&pass->operands[i], new)))
        i++;
    if (i == pass->operand_count) pass->operands[pass->operand_count++] = *new;
    return (uint8_t)i;
}

/* ---- Instructions */

static uint8_t emit(struct pass *pass, struct instruction instruction) {
    pass->code[pass->count] = instruction;
    return (uint8_t)pass->count++;
}

static uint8_t load(struct pass *pass, const struct pass_operand *new) {
    const uint8_t index = enter(pass, new);
    struct pass_operand *operand = &pass->operands[index];
    if (operand->value == PASS_NONE)
        operand->value =
            emit(pass, (struct instruction){DO_LOAD, type_as_signed(operand->walker.type),
                                            .which = index});
    return operand->value;
}

static void store(struct pass *pass, const struct pass_operand *new, uint8_t value) {
    const pld_type type = type_as_signed(new->walker.type);
    if (pass->code[value].type != type)
        value = emit(pass, (struct instruction){DO_CONVERT, type, 0, 1, .inputs = {value}});
    const uint8_t index = enter(pass, new);
    struct pass_operand *operand = &pass->operands[index];
    if (operand->store != PASS_NONE) pass->code[operand->store] = (struct instruction){0};
    operand->store = emit(pass, (struct instruction){DO_STORE, type, index, 1, .inputs = {value}});
    operand->value = value;
    operand->is_written = true;
}

static void add_formula(struct pass *pass, enum elementwise operation,
                        const struct pass_operand *operands) {
    const struct formula *formula = &elementwise_formulas[operation];
    const struct pass_operand *inputs = operands + formula->outputs;
    struct instruction made = {DO_FORMULA, type_as_signed(inputs->walker.type), operation,
                               .input_count = (uint8_t)formula->inputs};
    /* gcc 14 cannot tell that no formula has more. */
    for (int i = 0; i < formula->inputs && i < PASS_MOST_INPUTS; i++)
        made.inputs[i] = load(pass, &inputs[i]);
    for (int i = 0; i < formula->factors; i++)
        made.operands[i] = enter(pass, &inputs[formula->inputs + i]);
    const bool only_converts = operation == ELEMENTWISE_copy && made.type != operands->walker.type;
    const uint8_t first = only_converts ? made.inputs[0] : emit(pass, made);
    if (formula->outputs == 1) {
        store(pass, operands, first);
        return;
    }
    const uint8_t x = made.inputs[0];
    made.inputs[0] = made.inputs[1], made.inputs[1] = x, made.is_turned = true;
    const uint8_t second = emit(pass, made);
    store(pass, &operands[0], first);
    store(pass, &operands[1], second);
}

static int function_index(const struct pass *pass, const pld_function *function) {
    int i = 0;
    while (i < pass->function_count && pass->functions[i] != function) i++;
    return i;
}

static uint8_t add_call(struct pass *pass, const pld_function *function,
                        const struct pass_operand *inputs) {
    const pld_internal_code *code = &function->pld_code;
    struct instruction made = {DO_CALL, parameter_type(&code->result),
                               (uint8_t)function_index(pass, function),
                               .input_count = (uint8_t)code->count};
    if (made.which == pass->function_count) pass->functions[pass->function_count++] = function;
    for (int k = 0; k < code->count; k++) {
        made.inputs[k] = inputs[k].is_apart ? PASS_NONE : load(pass, &inputs[k]);
        if (inputs[k].is_apart) made.operands[k] = enter(pass, &inputs[k]);
    }
    return emit(pass, made);
}

static void add_reduction(struct pass *pass, const struct pass_step *step,
                          const struct shape *shape, const struct pass_operand *operands) {
    const struct rule rule = rule_of(step->tiles, shape->reduction);
    const struct pass_operand *x = &operands[REDUCE_INPUT];
    struct instruction made = {DO_TOTAL, rule.type, rule.method, 1, .is_turned = rule.flip != 0};
    made.inputs[0] = shape->function ? add_call(pass, shape->function, x) : load(pass, x);
    if (rule.terms == OF_PRODUCTS) made.inputs[made.input_count++] = load(pass, x + 1);
    if (shape->reduction->over == REDUCE_WHOLE) {
        emit(pass, made);
        pass->total = shape->reduction, pass->total_tiles = step->tiles;
        return;
    }
    made.kind = DO_ROWS, made.type = operands[REDUCE_OUT].walker.type;
    made.operands[0] = enter(pass, x);
    store(pass, &operands[REDUCE_OUT], emit(pass, made));
    pass->has_rows = true;
}

/* ---- Building */

struct pass *pass_new(void) {
    struct pass *pass = malloc(sizeof *pass);
    if (pass) pass_clear(pass);
    return pass;
}

void pass_clear(struct pass *pass) { memset(pass, 0, offsetof(struct pass, functions)); }

static bool has_room(const struct pass *pass, const struct shape *shape) {
    return !pass->total && pass->operand_count + shape->end <= PASS_MOST_OPERANDS &&
           pass->count + shape->end + 2 <= PASS_MOST_INSTRUCTIONS &&
           (!shape->function || function_index(pass, shape->function) < PASS_MOST_FUNCTIONS);
}

bool pass_add(struct pass *pass, const struct pass_step *step) {
    const struct shape shape = shape_of(step);
    if (!size_of(step, &shape) || !has_room(pass, &shape)) return false;
    if (!pass->count) {
        pass->lines = shape.down ? shape.guide->columns : shape.guide->rows;
        pass->width = shape.down ? shape.guide->rows : shape.guide->columns;
    }
    const enum fit fit = fit_of(pass, &shape);
    if (fit == NO_FIT) return false;

    struct pass_operand operands[PASS_MOST_TILES] = {0};
    for (int i = 0; i < shape.end; i++) {
        const bool writes = i < shape.outputs, is_result = writes && shape.reduction;
        const bool is_apart = is_result ? shape.reduction->over == REDUCE_WHOLE || i == REDUCE_CARRY
                                        : is_whole_operand(step, &shape, i);
        operands[i] = operand_of(pass, &step->tiles[i], step->places[i], is_result || shape.down,
                                 is_apart    ? NO_FIT
                                 : is_result ? ONE_A_LINE
                                             : fit);
        operands[i].is_apart = is_apart;
        if (clashes(pass, &operands[i], writes)) return false;
    }
    if (shape.reduction)
        add_reduction(pass, step, &shape, operands);
    else if (shape.function)
        store(pass, operands, add_call(pass, shape.function, operands + 1));
    else
        add_formula(pass, ((const struct elementwise_argument *)step->argument)->operation,
                    operands);
    return true;
}

void pass_drop_stores(struct pass *pass, const void *storage) {
    for (struct pass_operand *at = pass->operands; at < pass->operands + pass->operand_count; at++)
        if (at->place.storage == storage && at->store != PASS_NONE) {
            pass->code[at->store] = (struct instruction){0};
            at->store = PASS_NONE;
        }
}

uint64_t pass_stores(const struct pass *pass) {
    uint64_t stores = 0;
    for (int i = 0; i < pass->operand_count; i++)
        stores |= (uint64_t)(pass->operands[i].store != PASS_NONE) << i;
    return stores;
}

void pass_locate(struct pass_walk *walk, const struct pass *pass) {
    for (int i = 0; i < pass->operand_count; i++) {
        walk->operands[i] = pass->operands[i].walker;
        walk->operands[i].data = pass->operands[i].tile->data;
    }
    const bool joins =
        !pass->has_rows && walkers_join(walk->operands, pass->operand_count, pass->width);
    walk->lines = joins ? 1 : pass->lines;
    walk->width = joins ? pass->lines * pass->width : pass->width;
}
