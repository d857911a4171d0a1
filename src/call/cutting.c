#include "call/cutting.h"

int64_t spans_next(struct spans spans, int64_t at) {
    if (!spans.each) return at;
    int64_t low = 0, high = spans.count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (spans.each[middle].to <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low < spans.count ? most_of(at, spans.each[low].from) : INT64_MAX;
}

int64_t cutting_next_cut(const struct cutting *cutting, int axis, int64_t at) {
    int64_t cut = piece_end(cutting->part, axis);
    if (cutting->is_kept_whole[axis]) return cut;
    if (axis == cutting->outer && cutting->longest) cut = least_of(cut, at + cutting->longest);
    for (int i = 0; i < cutting->count; i++)
        cut = least_of(cut, view_next_cut(cutting->views[i], axis, at));
    return cut;
}

bool cutting_next(const struct cutting *cutting, struct piece *piece) {
    const struct piece part = cutting->part;
    const int outer = cutting->outer, inner = !outer;
    if (part.extent[ROWS] <= 0 || part.extent[COLUMNS] <= 0) return false;
    if (!piece->extent[inner])
        *piece =
            (struct piece){.first = {spans_next(cutting->taken[ROWS], part.first[ROWS]),
                                     spans_next(cutting->taken[COLUMNS], part.first[COLUMNS])}};
    else
        piece->first[inner] = spans_next(cutting->taken[inner], piece_end(*piece, inner));
    if (piece->first[inner] >= piece_end(part, inner)) {
        piece->first[inner] = spans_next(cutting->taken[inner], part.first[inner]);
        piece->first[outer] = spans_next(cutting->taken[outer], piece_end(*piece, outer));
    }
    if (piece->first[outer] >= piece_end(part, outer) ||
        piece->first[inner] >= piece_end(part, inner))
        return false;
    for (int axis = ROWS; axis <= COLUMNS; axis++)
        piece->extent[axis] =
            cutting_next_cut(cutting, axis, piece->first[axis]) - piece->first[axis];
    return true;
}

int64_t cutting_count(const struct cutting *cutting) {
    int64_t count = 0;
    for (struct piece piece = {0}; cutting_next(cutting, &piece);) count++;
    return count;
}
