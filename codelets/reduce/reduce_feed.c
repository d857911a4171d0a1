/* Makes a function's values on a CPU, in blocks that stay in the cache for the reducer. */
#include "codelets/common/prefetch.h"
#include "codelets/reduce/reduce_cpu.h"

enum { AHEAD = 512 }; /* elements, at least, by which prefetching leads */

/* Asks for what follows the patch in its block or line, since the hardware stops at each page. It
 * must be inlined: gcc drops the call of a function that only prefetches. */
SIMD_BODY void prefetch_after(const struct function_walk *walk, struct patch patch, bool in_line) {
    const pld_internal_code *code = &walk->function->pld_code;
    for (int k = 0; k < code->count; k++) {
        const struct walker *x = &walk->operands[k];
        const int64_t size = (int64_t)type_size(parameter_type(&code->parameters[k]));
        if (!x->data || x->step != 1 || (!x->line_stride && walk->lines > 1)) continue;
        const int64_t next = in_line ? most_of(patch.width, AHEAD) : patch.lines * x->line_stride;
        const int64_t first = patch.line * x->line_stride + patch.at + next;
        if (x->line_stride == patch.width)
            prefetch(x->data, first * size, patch.lines * patch.width * size);
        else
            for (int64_t line = 0; line < patch.lines; line++)
                prefetch(x->data, (first + line * x->line_stride) * size, patch.width * size);
    }
}

const void *feed_next(struct feed *feed, int64_t from, int64_t length) {
    const struct function_walk *walk = &feed->values->walk;
    const int64_t first = feed->element + from;
    const struct patch block = feed->values->along
                                   ? (struct patch){feed->line, feed->count, first, length}
                                   : (struct patch){first, length, feed->line, feed->count};
    const int64_t size = (int64_t)type_size(parameter_type(&walk->function->pld_code.result));
    const struct patches parts =
        patches_of(block.lines, block.width, FUNCTION_BLOCK, FUNCTION_BLOCK);
    for (int64_t i = 0; i < parts.count; i++) {
        struct patch patch = patch_at(&parts, i);
        char *to = (char *)feed->made + (patch.line * block.width + patch.at) * size;
        patch.line += block.line, patch.at += block.at;
        prefetch_after(walk, patch, feed->values->along && block.lines == 1);
        function_evaluate(&feed->stage, patch, to);
    }
    return feed->made;
}
