#include "codelets/fuse/sweep_runs.h"

#include <string.h>

static const char *const formula_names[] = {
#define FORMULA(name, ...) #name,
#include "codelets/map/elementwise.def"
};

static struct move move_at(const struct moves *moves, int word) {
    struct move move;
    memcpy(&move, &moves->words[word], sizeof move);
    return move;
}

static int after(const struct moves *moves, int word) { return word + move_at(moves, word).length; }

/* If so, its first slot is where that goes. */
static bool makes_a_value(struct move move) {
    return move.length > MOVE_WORDS && move.kind != MOVE_STORE && move.kind != MOVE_TOTAL;
}

static bool is_in_a_run(const struct moves *moves, int word) {
    const int kind = move_at(moves, word).kind;
    return (kind >= MOVE_FORMULA || kind == MOVE_CONVERT || kind == MOVE_TRUTH) &&
           !(moves->words[word + MOVE_WORDS] & SLOT_IS_UNIFORM);
}

static int end_of_run(const struct moves *moves, int word) {
    while (word < moves->count && is_in_a_run(moves, word)) word = after(moves, word);
    return word;
}

bool moves_have_a_run(const struct moves *moves) {
    for (int word = 0; word < moves->count; word = after(moves, word))
        if (end_of_run(moves, word) > after(moves, word)) return true;
    return false;
}

/* ---- The slots of a run */

struct mentions {
    int first_read,
        first_write; /* the words, or -1. A read that comes after a write does not count. */
};

static struct mentions mentions_of(const struct moves *moves, int slot, int from, int to) {
    struct mentions found = {-1, -1};
    for (int word = from; word < to && found.first_write < 0; word = after(moves, word)) {
        const struct move move = move_at(moves, word);
        const bool writes = makes_a_value(move);
        for (int i = word + MOVE_WORDS + writes; i < word + move.length && found.first_read < 0;
             i++)
            if (moves->words[i] == slot) found.first_read = i;
        if (writes && moves->words[word + MOVE_WORDS] == slot)
            found.first_write = word + MOVE_WORDS;
    }
    return found;
}

/* What is printed for each slot that a run takes in, and for each that it writes. */
struct phrases {
    const char *uniform_input, *input, *result,
        *output; /* an output is a result that is read later */
};

static const char UNIFORM_INPUT[] = "const Cell<Word> s# = at.cursor(all.words[@]).next();\n";

/* In a phrase, # stands for the slot's number, and @ for a word that has its place. */
static void print_phrase(struct jit_source *source, const char *phrase, int slot, int word) {
    for (; phrase && *phrase; phrase++)
        if (*phrase == '#' || *phrase == '@')
            jit_print(source, "%d", *phrase == '#' ? slot : word);
        else
            jit_print(source, "%c", *phrase);
}

static void print_slots(struct jit_source *source, const struct moves *moves, int from, int to,
                        struct phrases phrases) {
    for (int word = from; word < to; word = after(moves, word))
        for (int i = word + MOVE_WORDS; i < after(moves, word); i++) {
            const int slot = moves->words[i];
            const struct mentions own = mentions_of(moves, slot, from, to);
            if (i == own.first_read)
                print_phrase(source, slot & SLOT_IS_UNIFORM ? phrases.uniform_input : phrases.input,
                             slot, i);
            if (i != own.first_write) continue;
            if (own.first_read < 0) print_phrase(source, phrases.result, slot, i);
            if (mentions_of(moves, slot, to, moves->count).first_read >= 0)
                print_phrase(source, phrases.output, slot, i);
        }
}

/* ---- Runs */

static void print_move(struct jit_source *source, const struct moves *moves, int word) {
    const struct move move = move_at(moves, word);
    const uint16_t *slots = &moves->words[word + MOVE_WORDS];
    const char *type = jit_type_name(move.type);
    if (move.kind == MOVE_TRUTH) {
        jit_print(source, "s%d = truths_of<%s>(s%d);\n", slots[0], type, slots[1]);
    } else if (move.kind == MOVE_CONVERT) {
        jit_print(source, "s%d = converted<%s, %s>(s%d);\n", slots[0], jit_type_name(move.detail),
                  type, slots[1]);
    } else {
        jit_print(source, "s%d = apply_to<op_%s, %s>(", slots[0],
                  formula_names[move.kind - MOVE_FORMULA], type);
        for (int k = 1; k <= 4; k++)
            jit_print(source, "s%d, ", slots[MOVE_WORDS + k < move.length ? k : 1]);
        jit_print(source, "%d);\n", move.detail & DETAIL_TURNED);
    }
}

static void print_run(struct jit_source *source, const struct moves *moves, int from, int to) {
    jit_print(source, "if (word == %d) {\n", from);
    print_slots(source, moves, from, to,
                (struct phrases){.uniform_input = UNIFORM_INPUT,
                                 .input = "auto from# = at.cursor(all.words[@]);\n",
                                 .output = "auto to# = at.cursor(all.words[@]);\n"});
    jit_print(source, "#pragma unroll 1\nfor (int left = at.cells; left > 0; left--) {\n");
    print_slots(
        source, moves, from, to,
        (struct phrases){.input = "Cell<Word> s# = from#.next();\n", .result = "Cell<Word> s#;\n"});
    for (int word = from; word < to; word = after(moves, word)) print_move(source, moves, word);
    print_slots(source, moves, from, to, (struct phrases){.output = "to#.next() = s#;\n"});
    jit_print(source, "}\nreturn %d;\n}\n", to);
}

uint32_t moves_print_runs(struct jit_source *source, const struct moves *moves) {
    uint32_t left = 0;
    for (int word = 0; word < moves->count;) {
        const int end = end_of_run(moves, word), kind = move_at(moves, word).kind;
        if (end > word)
            print_run(source, moves, word, end);
        else if (kind >= MOVE_FORMULA)
            left |= 1U << (kind - MOVE_FORMULA);
        word = end > word ? end : after(moves, word);
    }
    jit_print(source, "return word;\n");
    return left;
}

/* ---- A streamed patch */

static void print_stream_inputs(struct jit_source *source, const struct moves *moves) {
    for (int word = 0; word < moves->count; word = after(moves, word)) {
        const struct move move = move_at(moves, word);
        if (!makes_a_value(move)) continue;
        const int slot = moves->words[word + MOVE_WORDS];
        if (slot & SLOT_IS_UNIFORM)
            print_phrase(source, UNIFORM_INPUT, slot, word + MOVE_WORDS);
        else if (move.kind == MOVE_LOAD)
            jit_print(source,
                      "Cell<Word> in%d[STREAMED_CELLS];\n"
                      "EACH(c, STREAMED_CELLS) in%d[c] = in_memory(all.operands[%d], at, c);\n",
                      slot, slot, move.detail);
    }
}

void moves_print_stream(struct jit_source *source, const struct moves *moves, struct rule total) {
    print_stream_inputs(source, moves);
    jit_print(source, "EACH(c, STREAMED_CELLS) {\n");
    for (int word = 0; word < moves->count; word = after(moves, word)) {
        const struct move move = move_at(moves, word);
        const uint16_t *slots = &moves->words[word + MOVE_WORDS];
        if (makes_a_value(move) && *slots & SLOT_IS_UNIFORM) continue;
        if (makes_a_value(move) && mentions_of(moves, *slots, 0, word).first_write < 0)
            jit_print(source, "Cell<Word> s%d;\n", *slots);
        switch (move.kind) {
        case MOVE_AWAIT: break;
        case MOVE_LOAD: jit_print(source, "s%d = in%d[c];\n", *slots, *slots); break;
        case MOVE_STORE:
            jit_print(source, "in_memory(all.operands[%d], at, c) = s%d;\n", move.detail, *slots);
            break;
        case MOVE_TOTAL:
            jit_print(source,
                      "total = take_cell<method(%d), reduce_terms(%d), %s>(total, far, s%d, s%d, "
                      "all.rule.flip);\n",
                      (int)total.method, (int)total.terms, jit_type_name(move.type), slots[0],
                      slots[1]);
            break;
        default: print_move(source, moves, word);
        }
    }
    jit_print(source, "}\n");
}
