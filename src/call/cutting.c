#include "call/cutting.h"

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
        *piece = (struct piece){.first = {part.first[ROWS], part.first[COLUMNS]}};
    piece->first[inner] += piece->extent[inner];
    if (piece->first[inner] == piece_end(part, inner)) {
        piece->first[inner] = part.first[inner];
        piece->first[outer] += piece->extent[outer];
    }
    if (piece->first[outer] == piece_end(part, outer)) return false;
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
