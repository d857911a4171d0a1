/* Makes a function's values on a CPU, in blocks that stay in the cache for the reducer. */
#include "codelets/common/prefetch.h"
#include "codelets/reduce/reduce_cpu.h"

enum { AHEAD = 512 }; /* elements, at least, by which prefetching leads */

/* Asks for what follows the patch in its block or line, since the hardware stops at each page. It
 * must be inlined: gcc drops the call of a function that only prefetches. */
SIMD_BODY void prefetch_after(const struct function_walk *walk, struct function_patch patch,
                              bool in_line) {
    const pld_internal_code *code = &walk->function->pld_code;
    for (int k = 0; k < code->count; k++) {
        const struct operand_lines *x = &walk->operands[k];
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
    const struct function_patch block =
        feed->values->along ? (struct function_patch){feed->line, feed->count, first, length}
                            : (struct function_patch){first, length, feed->line, feed->count};
    const int64_t size = (int64_t)type_size(parameter_type(&walk->function->pld_code.result));
    const int64_t width = least_of(block.width, FUNCTION_BLOCK), lines = FUNCTION_BLOCK / width;
    for (int64_t line = 0; line < block.lines; line += lines)
        for (int64_t at = 0; at < block.width; at += width) {
            const struct function_patch patch = {block.line + line,
                                                 least_of(lines, block.lines - line), block.at + at,
                                                 least_of(width, block.width - at)};
            prefetch_after(walk, patch, feed->values->along && block.lines == 1);
            function_evaluate(&feed->stage, patch,
                              (char *)feed->made + (line * block.width + at) * size);
        }
    return feed->made;
}
