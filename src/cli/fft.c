#include "cli/data.h"

#include <inttypes.h>

/* The extent of the result along the axis that a half spectrum halves. */
static bool settle_length(int64_t *extent, const request *asked, pld_type type, int axis) {
    if (type_is_complex(type) != asked->inverse)
        return complain_of_input(asked, "%s",
                                 asked->inverse
                                     ? "a half spectrum is complex, and this is not"
                                     : "--half takes real numbers, and these are complex");
    if (!*extent)
        return complain_of_input(asked, "it is empty along axis %d, and has no half spectrum",
                                 axis);
    if (!asked->inverse) {
        *extent = *extent / 2 + 1;
        return true;
    }
    if (asked->length / 2 + 1 != *extent || !asked->length)
        return complain_of_input(asked,
                                 "it is the half spectrum of %" PRId64 " or %" PRId64
                                 " numbers; give one as --length",
                                 2 * *extent - 2, 2 * *extent - 1);
    *extent = asked->length;
    return true;
}

static bool transform(input *in, const request *asked) {
    const int dimensions = in->data.dimensions ? in->data.dimensions : 1;
    const unsigned axes = asked->axes ? asked->axes : PLD_AXIS(dimensions) - 1;
    const int last = 31 - __builtin_clz(axes);
    const pld_type real = type_of_parts(in->data.type) == PLD_F32 ? PLD_F32 : PLD_F64,
                   paired = type_as_complex(real);
    int64_t extents[PLD_MOST_DIMENSIONS] = {0};
    for (int axis = 0; axis < dimensions; axis++) extents[axis] = contents_extent(&in->data, axis);
    /* The CPUs transform the values faster than those would reach a GPU and come back. */
    if (!data_check_axes(asked, dimensions) || !data_check_output(asked, dimensions) ||
        (asked->half && !settle_length(&extents[last], asked, in->data.type, last)) ||
        !job_start(asked, 0))
        return false;
    pld_array x = data_array(in);
    const pld_type type = asked->half && !asked->inverse ? real : paired;
    const bool converts = pld_type_of(x) != type;
    if (converts) {
        const pld_array given = x;
        x = pld_like_as(given, type);
        pld_copy(x, given);
    }
    const pld_array out = converts && !asked->half
                              ? x
                              : pld_tensor(asked->half && asked->inverse ? real : paired,
                                           dimensions, extents, pld_layout_of(x));
    return job_wait(asked, pld_fft(out, asked->inverse ? PLD_INVERSE : PLD_FORWARD, axes, x),
                    "transforming") &&
           data_write(asked, out, NULL);
}

bool run_fft(const request *asked) { return data_run(asked, transform); }
