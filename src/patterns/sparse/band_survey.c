#include "patterns/sparse/band_survey.h"

#include <stdlib.h>

/* With fewer entries, the inside would be over before a message, and not repay its tasks. */
enum { LEAST_INSIDE_ENTRIES = 1 << 15 };

static int64_t start_of(const struct band_survey *band, int64_t row) {
    return row < band->rows ? band->starts[row] - band->starts[0] : band->entries;
}

static int64_t column_at(const struct band_survey *band, int64_t entry) {
    return integer_at(band->column_type, band->columns, entry);
}

static void set_column(const struct band_survey *band, int64_t entry, int64_t column) {
    if (band->column_type == PLD_I32)
        ((int32_t *)band->columns)[entry] = (int32_t)column;
    else
        ((int64_t *)band->columns)[entry] = column;
}

static const struct device *keeper_at(const struct view *vector, int64_t row) {
    return piece_tile(vector, (struct piece){{row, 0}, {1, 1}})->keeper;
}

/* The longest run of rows that keep to a tile. A row's columns ascend. */
static struct interval longest_run_in(const struct band_survey *band, struct interval tile) {
    struct interval best = {0, 0};
    for (int64_t row = 0, from = 0; row < band->rows; row++) {
        const int64_t start = start_of(band, row), end = start_of(band, row + 1);
        if (start < end &&
            (column_at(band, start) < tile.from || column_at(band, end - 1) >= tile.to))
            from = row + 1;
        else if (end - start_of(band, from) >= start_of(band, best.to) - start_of(band, best.from))
            best = (struct interval){from, row + 1};
    }
    return best;
}

/* Returns the inside's entries. */
static struct interval find_inside(const struct band_survey *band, struct planned_band *planned,
                                   const struct view *vector) {
    const struct interval own = view_own_range(vector);
    struct interval best = {0, 0};
    for (struct interval tile = {0, own.from}; tile.to < own.to;) {
        tile = (struct interval){tile.to, view_next_cut(vector, ROWS, tile.to)};
        const struct interval run = longest_run_in(band, tile);
        const int64_t from = start_of(band, run.from), to = start_of(band, run.to);
        if (to - from <= best.to - best.from ||
            (run.to - run.from < band->rows &&
             to - from < most_of(LEAST_INSIDE_ENTRIES, band->entries / 8)))
            continue;
        best = (struct interval){from, to};
        planned->inside_from = band->first_row + run.from;
        planned->inside_to = band->first_row + run.to;
        planned->tile_from = tile.from, planned->tile_to = tile.to;
    }
    return best;
}

/* ---- The border's columns, as a bit for each from the lowest to the highest */

struct column_set {
    int64_t low, length;
    struct word {
        uint64_t bits;
        int64_t before; /* the number of bits in earlier words */
    } * words;
};

static void set_add(const struct column_set *set, int64_t column) {
    set->words[(column - set->low) / 64].bits |= (uint64_t)1 << (column - set->low) % 64;
}

/* The first column from this one on, or the end. */
static int64_t set_next(const struct column_set *set, int64_t column) {
    for (int64_t at = column - set->low; at < set->length; at += 64 - at % 64) {
        const uint64_t bits = set->words[at / 64].bits >> at % 64;
        if (bits) return set->low + at + __builtin_ctzll(bits);
    }
    return set->low + set->length;
}

static int64_t set_place(const struct column_set *set, int64_t column) {
    const struct word word = set->words[(column - set->low) / 64];
    return word.before +
           __builtin_popcountll(word.bits & (((uint64_t)1 << (column - set->low) % 64) - 1));
}

static int64_t skip(struct interval inside, int64_t entry) {
    return entry == inside.from ? inside.to : entry;
}

static struct column_set border_columns(struct call *call, const struct band_survey *band,
                                        struct interval inside) {
    int64_t low = INT64_MAX, high = -1;
    for (int64_t i = skip(inside, 0); i < band->entries; i = skip(inside, i + 1))
        low = least_of(low, column_at(band, i)), high = most_of(high, column_at(band, i));
    struct column_set set = {least_of(low, high + 1), most_of(0, high + 1 - low), NULL};
    set.words = call_allocate(call, divide_up(set.length, 64), sizeof *set.words);
    for (int64_t i = skip(inside, 0); set.words && i < band->entries; i = skip(inside, i + 1))
        set_add(&set, column_at(band, i));
    return set;
}

/* A need that lacks few of the rows within its ends takes them all, and so needs no list. */
static struct need need_from(const struct column_set *set, const struct view *vector,
                             int64_t first) {
    struct need need = {keeper_at(vector, first)->info.rank, first, .end = first};
    const int64_t stop = least_of(view_next_cut(vector, ROWS, first), set->low + set->length);
    for (int64_t at = first; at < stop; at = set_next(set, at + 1)) need.end = at + 1, need.count++;
    if (need.end - first > need.count + need.count / 8) return need;
    for (int64_t at = first; at < need.end; at++) set_add(set, at);
    need.count = need.end - first;
    return need;
}

static void list_needs(struct call *call, struct band_survey *band, struct planned_band *planned,
                       const struct column_set *set, const struct view *vector) {
    const int64_t end = set->low + set->length;
    band->needs = call_scratch(call, vector->array->grid.count, sizeof *band->needs);
    for (int64_t at = set->low; band->needs && at < end;) {
        struct need *need = &band->needs[band->need_count++];
        *need = need_from(set, vector, at);
        need->at = planned->border_length;
        planned->border_length += need->count;
        at = set_next(set, need->end);
    }
    band->border = call_scratch(call, planned->border_length, sizeof *band->border);
    for (int64_t at = set->low, i = 0; band->border && at < end; at = set_next(set, at + 1))
        band->border[i++] = at;
    for (int64_t i = 1; i < divide_up(set->length, 64); i++)
        set->words[i].before =
            set->words[i - 1].before + __builtin_popcountll(set->words[i - 1].bits);
}

void band_survey(struct call *call, struct band_survey *survey, struct planned_band *planned,
                 const struct view *vector, bool may_have_inside) {
    planned->inside_from = planned->inside_to = survey->first_row;
    const struct interval inside =
        may_have_inside ? find_inside(survey, planned, vector) : (struct interval){0, 0};
    const struct column_set set = border_columns(call, survey, inside);
    if (!set.words) return;
    list_needs(call, survey, planned, &set, vector);
    for (int64_t i = 0; i < survey->entries; i++) {
        const int64_t column = column_at(survey, i);
        const bool is_inside = i >= inside.from && i < inside.to;
        set_column(survey, i, is_inside ? column - planned->tile_from : set_place(&set, column));
    }
    free(set.words);
}
