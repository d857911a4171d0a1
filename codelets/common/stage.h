/* On CPUs, work goes in patches that fit the first caches. An operand that is not contiguous in a
 * patch is staged through a buffer, so each operation needs only one loop, and that vectorises. */
#ifndef CODELETS_COMMON_STAGE_H
#define CODELETS_COMMON_STAGE_H

#include "codelets/common/walker.h"

#ifdef __cplusplus
extern "C" {
#endif

struct patch {
    int64_t line, lines, at, width;
};

/* Lines cut into patches of at most `size` elements, and at most `widest` of one line. */
struct patches {
    int64_t all_lines, all_width, lines, width;
    int64_t across, count;
};

static inline struct patches patches_of(int64_t all_lines, int64_t all_width, int64_t size,
                                        int64_t widest) {
    const int64_t width = most_of(1, least_of(all_width, least_of(size, widest)));
    const int64_t lines = size / width, across = divide_up(all_width, width);
    const struct patches patches = {all_lines, all_width, lines,
                                    width,     across,    across * divide_up(all_lines, lines)};
    return patches;
}

static inline struct patch patch_at(const struct patches *all, int64_t index) {
    const int64_t line = index / all->across * all->lines, at = index % all->across * all->width;
    const struct patch patch = {line, least_of(all->lines, all->all_lines - line), at,
                                least_of(all->width, all->all_width - at)};
    return patch;
}

static inline int64_t patch_start(const struct walker *walker, const struct patch *patch) {
    return patch->line * walker->line_stride + patch->at * walker->step;
}

/* The operand's own memory if it has the type and is contiguous in the patch, else NULL. */
static inline void *in_place(const struct walker *walker, pld_type type,
                             const struct patch *patch) {
    const bool is_contiguous =
        walker->step == 1 && (patch->lines == 1 || walker->line_stride == patch->width);
    if (!is_contiguous || walker->type != type || !walker->data) return NULL;
    return (char *)walker->data + patch_start(walker, patch) * (int64_t)type_size(type);
}

/* Copies the patch into a buffer, line after line, converted to the type; and back. */
void stage_in(void *to, pld_type type, const struct walker *from, const struct patch *patch);
void stage_out(const struct walker *to, const void *from, const struct patch *patch);

/* Copies `count` elements of 4 or 8 bytes, which lie so many apart. */
void copy_run(void *to, int64_t to_step, const void *from, int64_t from_step, int64_t count,
              int64_t size);

#ifdef __cplusplus
}
#endif

#endif
