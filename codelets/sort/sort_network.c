/* On the CPUs, short rows are sorted side by side, one in each vector lane. All take the same
 * steps, those of Batcher's merge exchange (Knuth, algorithm 5.2.2M), which suits any length. */
#include "codelets/sort/sort_network.h"

#include "codelets/common/simd.h"

/* Element i of every lane's row makes one cache line. */
union line {
    uint32_t narrow[NETWORK_LINE_BYTES / sizeof(uint32_t)];
    uint64_t wide[NETWORK_LINE_BYTES / sizeof(uint64_t)];
};

/* Positions lie NETWORK_LONGEST lines after their keys. They break ties, which makes the sort
 * stable. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a member
#define ORDER_LANES(Word, words)                                                                  \
    _Pragma("omp simd") for (size_t i = 0; i < NETWORK_LINE_BYTES / sizeof(Word); i++) {          \
        const Word x = a->words[i], y = b->words[i];                                              \
        a->words[i] = y < x ? y : x, b->words[i] = y < x ? x : y;                                 \
        if (!has_positions) continue;                                                             \
        const Word at_x = a[NETWORK_LONGEST].words[i], at_y = b[NETWORK_LONGEST].words[i];        \
        const Word change = (at_x ^ at_y) & -(Word)((y < x) | ((y == x) & (at_y < at_x)));        \
        a[NETWORK_LONGEST].words[i] = at_x ^ change, b[NETWORK_LONGEST].words[i] = at_y ^ change; \
    }
// NOLINTEND(bugprone-macro-parentheses)

SIMD_BODY void order(union line *a, union line *b, size_t size, bool has_positions) {
    if (size == sizeof(uint32_t)) {
        ORDER_LANES(uint32_t, narrow)
        return;
    }
    ORDER_LANES(uint64_t, wide)
}

SIMD_BODY void merge_exchange(union line *lines, int length, size_t size, bool has_positions) {
    int top = 1;
    while (2 * top < length) top *= 2;
    for (int p = top; p; p /= 2)
        for (int q = top, r = 0, gap = p; gap; gap = q - p, q /= 2, r = p)
            for (int first = r; first < length - gap; first += 2 * p)
                for (int i = first; i < least_of(first + p, length - gap); i++)
                    order(&lines[i], &lines[i + gap], size, has_positions);
}

SIMD_BODY void sort_sized(const struct rows *out, const struct rows *in,
                          const struct sort_rows_argument *how, int64_t first, union line *lines,
                          size_t size, bool has_positions) {
    const int64_t lanes = NETWORK_LINE_BYTES / (int64_t)size, length = in->length,
                  rows = least_of(lanes, in->count - first);
    const enum type_class kind = type_class_of(in->type);
    const bool descending = how->descending;
    const struct rows from = *in, to = *out;
    for (int64_t i = 0; i < length; i++) {
        for (int64_t k = 0; k < lanes; k++)
            store_word(
                &lines[i], k, size,
                load_word(from.data, rows_offset(&from, first + least_of(k, rows - 1), i), size));
        for (int64_t k = 0; k < lanes; k++) {
            if (size == sizeof(uint32_t))
                lines[i].narrow[k] = sort_key_32(lines[i].narrow[k], kind, descending);
            else
                lines[i].wide[k] = sort_key_64(lines[i].wide[k], kind, descending);
            if (has_positions) store_word(&lines[NETWORK_LONGEST + i], k, size, (uint64_t)i);
        }
    }
    merge_exchange(lines, (int)length, size, has_positions);
    const size_t out_size = has_positions ? type_size(to.type) : size;
    for (int64_t i = 0; i < length; i++) {
        union line *line = &lines[has_positions ? NETWORK_LONGEST + i : i];
        for (int64_t k = 0; k < lanes && !has_positions; k++) {
            if (size == sizeof(uint32_t))
                line->narrow[k] = sort_bits_32(line->narrow[k], kind, descending);
            else
                line->wide[k] = sort_bits_64(line->wide[k], kind, descending);
        }
        for (int64_t k = 0; k < rows; k++)
            store_word(to.data, rows_offset(&to, first + k, i), out_size, load_word(line, k, size));
    }
}

SIMD_BODY void sort_body(const struct rows *out, const struct rows *in,
                         const struct sort_rows_argument *how, int64_t first, void *scratch) {
    const bool is_narrow = type_size(in->type) == sizeof(uint32_t);
    if (is_narrow && how->gives_positions)
        sort_sized(out, in, how, first, scratch, sizeof(uint32_t), true);
    else if (is_narrow)
        sort_sized(out, in, how, first, scratch, sizeof(uint32_t), false);
    else if (how->gives_positions)
        sort_sized(out, in, how, first, scratch, sizeof(uint64_t), true);
    else
        sort_sized(out, in, how, first, scratch, sizeof(uint64_t), false);
}

SIMD_FUNCTION(sort_lanes, sort_body,
              (const struct rows *out, const struct rows *in, const struct sort_rows_argument *how,
               int64_t first, void *scratch),
              (out, in, how, first, scratch))

void network_sort(const struct rows *out, const struct rows *in,
                  const struct sort_rows_argument *how, int64_t first, void *scratch) {
    sort_lanes(out, in, how, first, scratch);
}
