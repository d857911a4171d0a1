/* Turns a pass's program into moves, and chooses the patches. */
#include "codelets/common/gpu_traits.h"
#include "codelets/fuse/pass_gpu.h"

_Static_assert((int)SWEEP_MOST_OPERANDS == PASS_MOST_OPERANDS, "they have the same numbers");

enum {
    WARP = 32,
    THREADS = SWEEP_USUAL_THREADS,
    MOST_CELLS = 8,
    MOST_CELLS_OF_A_TOTAL = 16, /* whose blocks take many patches, and pay for each */
    BLOCK_BYTES = 64 << 10,
    MOST_STREAMED_LOADS = 8, /* in cells */
    TOTAL_BLOCKS = 12, /* for each multiprocessor: whole waves, whether 2, 3, 4 or 6 fit at once */
    STREAMED_BLOCKS = 24, /* the same for a streamed pass, whose blocks are smaller */
    FEW_LINES = 1 << 16   /* up to which launches count for more than idle lanes */
};

static bool pass_is_wide(const struct pass *pass) {
    bool is_wide = false;
    for (int i = 0; i < pass->count; i++) is_wide |= type_size(pass->code[i].type) == 8;
    return is_wide;
}

/* ---- Moves. Slots have numbers at first, since their places depend on how many there are. */

struct writer {
    const struct pass *pass;
    const struct pass_walk *walk;
    struct sweep *sweep;
    bool is_full;
    int full_count, uniform_count, spare_count;
    uint16_t slots[PASS_MOST_INSTRUCTIONS], spare[PASS_MOST_INSTRUCTIONS];
    uint16_t factors[PASS_MOST_INSTRUCTIONS][ELEMENTWISE_MOST_EACH];
    uint8_t uses[PASS_MOST_INSTRUCTIONS];
    bool holds_slot[SWEEP_MOST_WORDS]; /* of each word */
};

static void put(struct writer *writer, struct move move, int count, const uint16_t *slots) {
    struct sweep *sweep = writer->sweep;
    move.length = (uint8_t)(MOVE_WORDS + count);
    writer->is_full |= sweep->word_count + move.length > SWEEP_MOST_WORDS;
    if (writer->is_full) return;
    memcpy(&sweep->words[sweep->word_count], &move, sizeof move);
    for (int i = 0; i < move.length; i++, sweep->word_count++) {
        writer->holds_slot[sweep->word_count] = i >= MOVE_WORDS;
        if (i >= MOVE_WORDS) sweep->words[sweep->word_count] = slots[i - MOVE_WORDS];
    }
}

static uint16_t new_slot(struct writer *writer, bool is_uniform) {
    if (is_uniform) return (uint16_t)(SLOT_IS_UNIFORM | writer->uniform_count++);
    return writer->spare_count ? writer->spare[--writer->spare_count]
                               : (uint16_t)writer->full_count++;
}

static void give_back(struct writer *writer, uint16_t slot) {
    if (!(slot & SLOT_IS_UNIFORM)) writer->spare[writer->spare_count++] = slot;
}

static uint16_t put_load(struct writer *writer, uint8_t operand, uint8_t type) {
    const uint16_t slot = new_slot(writer, !writer->walk->operands[operand].step);
    put(writer, (struct move){MOVE_LOAD, 0, type, operand}, 1, &slot);
    return slot;
}

/* All come first, so that they are in flight together. */
static void put_loads(struct writer *writer) {
    for (int i = 0; i < writer->pass->count; i++) {
        const struct instruction *at = &writer->pass->code[i];
        writer->uses[i] = at->uses;
        if (at->kind == DO_LOAD) writer->slots[i] = put_load(writer, at->which, at->type);
        for (int k = 0; at->kind == DO_FORMULA && k < elementwise_formulas[at->which].factors; k++)
            writer->factors[i][k] = put_load(writer, at->operands[k], at->type);
    }
    put(writer, (struct move){.kind = MOVE_AWAIT}, 0, NULL);
}

/* Fills in the inputs' slots, and returns whether all are uniform. */
static bool take_inputs(struct writer *writer, const struct instruction *at, uint16_t *slots) {
    bool is_uniform = true;
    for (int k = 0; k < at->input_count; k++) {
        const int value = at->inputs[k];
        slots[k] = value == PASS_NONE ? at->operands[k] : writer->slots[value];
        if (value == PASS_NONE) continue;
        is_uniform = is_uniform && slots[k] & SLOT_IS_UNIFORM;
        if (writer->uses[value] < UINT8_MAX && !--writer->uses[value]) give_back(writer, slots[k]);
    }
    return is_uniform;
}

static uint8_t detail_of_rows(const struct writer *writer, const struct instruction *at) {
    const struct pass_walk *walk = writer->walk;
    return at->is_turned * DETAIL_TURNED | (type_size(at->type) == 4) * DETAIL_NARROW |
           (at->which == LEAST_KEY) * DETAIL_LEAST |
           walker_is_packed(&walk->operands[at->operands[0]], walk->lines) * DETAIL_IN_PACKS;
}

/* A condition becomes a truth first, in a slot that is none of the other inputs'. */
static void put_instruction(struct writer *writer, int i) {
    const struct instruction *code = writer->pass->code, *at = &code[i];
    const bool chooses = at->kind == DO_FORMULA && at->input_count > ELEMENTWISE_CONDITION;
    uint16_t slots[1 + PASS_MOST_INPUTS], truth[2] = {0};
    if (chooses) {
        const int condition = at->inputs[ELEMENTWISE_CONDITION];
        truth[1] = writer->slots[condition];
        truth[0] = new_slot(writer, truth[1] & SLOT_IS_UNIFORM);
        put(writer, (struct move){MOVE_TRUTH, .type = code[condition].type}, 2, truth);
        give_back(writer, truth[0]);
    }
    const bool is_uniform = take_inputs(writer, at, slots + 1) || at->kind == DO_ROWS;
    if (at->input_count == 1) slots[2] = slots[1];
    if (at->slot) slots[0] = writer->slots[i] = new_slot(writer, is_uniform);
    struct move move = {.type = at->kind == DO_CALL ? 0 : code[at->inputs[0]].type, at->which};
    int count = 2;
    switch (at->kind) {
    case DO_STORE: move.kind = MOVE_STORE, count = 1; break;
    case DO_TOTAL: move.kind = MOVE_TOTAL; break;
    case DO_CONVERT: move.kind = MOVE_CONVERT, move.detail = at->type; break;
    case DO_ROWS: move.kind = MOVE_ROWS, move.detail = detail_of_rows(writer, at); break;
    case DO_CALL: move.kind = MOVE_CALL, count = 1 + at->input_count; break;
    default:
        move.kind = MOVE_FORMULA + at->which, move.detail = at->is_turned, count = 3;
        if (chooses) slots[count++] = truth[0];
        for (int k = 0; k < elementwise_formulas[at->which].factors; k++)
            slots[count++] = writer->factors[i][k];
    }
    put(writer, move, count, slots + !at->slot);
    for (int k = 0; at->kind == DO_CALL && k < at->input_count && !writer->is_full; k++)
        writer->holds_slot[writer->sweep->word_count - at->input_count + k] =
            at->inputs[k] != PASS_NONE;
    if (at->slot && !at->uses) give_back(writer, slots[0]);
}

/* ---- Patches */

/* A small pass takes a cell for each thread, to be over soon. A large one takes as many as let
 * several blocks share a multiprocessor. */
static void choose_patches(struct sweep_launch *launch, int full_count, int64_t row_lanes,
                           int most_cells) {
    struct sweep *sweep = &launch->sweep;
    const int64_t line_cells = divide_up(sweep->width, launch->is_wide ? 2 : 4);
    const int64_t busy = (int64_t)gpu_multiprocessors() * 4 * THREADS;
    int64_t cells = least_of(least_of(most_cells, line_cells * sweep->lines / busy),
                             least_of(BLOCK_BYTES, gpu_shared_bytes() / 2) /
                                 (most_of(full_count, 1) * 16 * THREADS));
    cells = most_of(cells, 1);
    const int64_t lanes =
        row_lanes ? row_lanes : power_of_two_from(least_of(divide_up(line_cells, cells), THREADS));
    const int64_t across = row_lanes ? 1 : divide_up(line_cells, lanes * cells);
    sweep->cells = (int)divide_up(line_cells, lanes * across);
    sweep->lane_bits = __builtin_ctzll((uint64_t)lanes);
    const int64_t threads = sweep->cells > MOST_CELLS ? THREADS / 2 : THREADS;
    launch->threads = (unsigned)most_of(most_of(lanes, WARP),
                                        power_of_two_from(least_of(threads, lanes * sweep->lines)));
    const int64_t patches = across * divide_up(sweep->lines, launch->threads / lanes);
    sweep->across = (unsigned)across, sweep->patches = patches <= INT32_MAX ? (unsigned)patches : 0;
}

static bool place_slots(struct sweep_launch *launch, const struct writer *writer) {
    struct sweep *sweep = &launch->sweep;
    const int full = sweep->cells * (int)launch->threads,
              uniform = (int)launch->threads >> sweep->lane_bits;
    const int first_uniform = writer->full_count * full,
              all = first_uniform + writer->uniform_count * uniform;
    for (int i = 0; i < sweep->word_count; i++) {
        const int slot = sweep->words[i];
        if (!writer->holds_slot[i]) continue;
        sweep->words[i] = (uint16_t)(slot & SLOT_IS_UNIFORM ? SLOT_IS_UNIFORM + first_uniform +
                                                                  slot % SLOT_IS_UNIFORM * uniform
                                                            : slot * full);
    }
    launch->shared_bytes = 16 * (size_t)all;
    return all < SLOT_IS_UNIFORM;
}

/* A patch's loads are in flight together, so they must fit a thread's registers. All slots must fit
 * shared memory, for the patches that are not streamed. */
static int cells_to_stream(const struct pass *pass, const struct sweep *sweep, int full_count) {
    int loads = 0;
    if (!pass->total || pass->has_rows || pass->function_count || sweep->lines > 1) return 0;
    for (const struct instruction *at = pass->code; at < pass->code + pass->count; at++) {
        const bool is_load = at->kind == DO_LOAD && sweep->operands[at->which].step;
        if (!is_load && at->kind != DO_STORE) continue;
        if (!sweep->operands[at->which].data || !(sweep->packed >> at->which & 1)) return 0;
        loads += is_load;
    }
    int cells = MOST_CELLS / 2;
    while (cells * loads > MOST_STREAMED_LOADS ||
           cells * full_count * 16 * THREADS > BLOCK_BYTES / 2)
        cells /= 2;
    return cells;
}

static void choose_streamed_patches(struct sweep_launch *launch) {
    struct sweep *sweep = &launch->sweep;
    const int64_t span = (int64_t)launch->streamed_cells * THREADS * (launch->is_wide ? 2 : 4);
    launch->threads = THREADS;
    sweep->lane_bits = __builtin_ctz(THREADS), sweep->cells = launch->streamed_cells;
    sweep->across = sweep->patches = (unsigned)divide_up(sweep->width, span);
}

static bool plan(struct sweep_launch *launch, const struct pass *pass, int64_t row_lanes,
                 bool streams) {
    struct pass_walk walk;
    struct sweep *sweep = &launch->sweep;
    pass_locate(&walk, pass);
    *launch = (struct sweep_launch){{walk.lines, walk.width, .patches = 0},
                                    .is_wide = pass_is_wide(pass)};
    if (walk.width < 8 && walk.lines > FEW_LINES) return false;
    for (int i = 0; i < pass->operand_count; i++) {
        const struct walker *operand = &walk.operands[i];
        sweep->operands[i] = *operand;
        if (walker_is_packed(operand, walk.lines) &&
            type_size(operand->type) == (launch->is_wide ? 8 : 4))
            sweep->packed |= 1U << i;
    }

    struct writer writer = {pass, &walk, sweep, .is_full = false};
    put_loads(&writer);
    for (int i = 0; i < pass->count; i++)
        if (pass->code[i].input_count) put_instruction(&writer, i);
    memcpy(launch->words, sweep->words, (size_t)sweep->word_count * sizeof *sweep->words);
    launch->streamed_cells = cells_to_stream(pass, sweep, writer.full_count);
    if (streams && launch->streamed_cells)
        choose_streamed_patches(launch);
    else
        choose_patches(launch, writer.full_count, row_lanes,
                       pass->total && walk.lines == 1 ? MOST_CELLS_OF_A_TOTAL : MOST_CELLS);
    const int64_t total_blocks =
        (int64_t)(streams ? STREAMED_BLOCKS : TOTAL_BLOCKS) * gpu_multiprocessors();
    launch->blocks = (unsigned)least_of(sweep->patches, pass->total ? total_blocks : INT32_MAX);
    return !writer.is_full && sweep->patches && place_slots(launch, &writer);
}

bool sweep_plan(struct sweep_launch *launch, const struct pass *pass, int64_t row_lanes) {
    return plan(launch, pass, row_lanes, false);
}

void sweep_plan_stream(struct sweep_launch *launch, const struct pass *pass) {
    plan(launch, pass, 0, true);
}
