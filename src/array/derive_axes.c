/* The public views of arrays with any number of dimensions. */
#include "array/axes.h"
#include "array/derive_steps.h"

#include <inttypes.h>

static bool has_axis(const struct view *view, int axis) {
    return view->kind == VIEW_DENSE && axis >= 0 && axis < view->dimensions;
}

static pld_array refuse_axis(struct view view, const char *call, int axis) {
    if (view.kind != VIEW_DENSE) return refuse_kind(view, call, "a dense array");
    return REFUSE_VIEW(view, call, "axis is %d, but the array %s", axis, view_shape(&view).text);
}

pld_array pld_range(pld_array array, int axis, int64_t from, int64_t to, int64_t step) {
    const struct view view = view_of(array);
    if (!has_axis(&view, axis)) return refuse_axis(view, __func__, axis);
    if (from < 0 || from > to || to > view.extent[axis])
        return REFUSE_VIEW(view, __func__,
                           "the range is [%" PRId64 ", %" PRId64
                           ") along axis %d, but the array %s",
                           from, to, axis, view_shape(&view).text);
    if (step < 1)
        return REFUSE_VIEW(view, __func__, "step is %" PRId64 ", and must be 1 or more", step);
    return derived(view_range(view, axis, from, to, step));
}

pld_array pld_pick(pld_array array, int axis, int64_t index) {
    const struct view view = view_of(array);
    if (!has_axis(&view, axis)) return refuse_axis(view, __func__, axis);
    if (index < 0 || index >= view.extent[axis])
        return REFUSE_VIEW(view, __func__, "index is %" PRId64 " along axis %d, but the array %s",
                           index, axis, view_shape(&view).text);
    return derived(view_pick(view, axis, index));
}

pld_array pld_new_axis(pld_array array, int axis) {
    const struct view view = view_of(array);
    if (view.kind != VIEW_DENSE || axis < 0 || axis > view.dimensions)
        return refuse_axis(view, __func__, axis);
    if (view.dimensions == MOST_AXES)
        return REFUSE_VIEW(view, __func__, "the array has %d dimensions already, which is the most",
                           MOST_AXES);
    return derived(view_with_axis(view, axis));
}

pld_array pld_permuted(pld_array array, const int *axes) {
    const struct view view = view_of(array);
    if (view.kind != VIEW_DENSE) return refuse_kind(view, __func__, "a dense array");
    if (!axes && view.dimensions) return REFUSE_VIEW(view, __func__, "axes is NULL");
    struct order order = NATURAL_ORDER;
    bool is_same = true, is_reversed = true;
    for (int k = 0, seen = 0; k < view.dimensions; k++) {
        if (!has_axis(&view, axes[k]))
            return REFUSE_VIEW(view, __func__, "axes[%d] is %d, but the array %s", k, axes[k],
                               view_shape(&view).text);
        if (seen >> axes[k] & 1) return REFUSE_VIEW(view, __func__, "axes has %d twice", axes[k]);
        seen |= 1 << axes[k];
        order.axes[k] = axes[k];
        is_same &= axes[k] == k, is_reversed &= axes[k] == view.dimensions - 1 - k;
    }
    if (is_same) return derived(view);
    struct view permuted = view_arranged(view, order);
    if (is_reversed && view.layout == PLD_ROW_MAJOR) permuted.layout = PLD_COLUMN_MAJOR;
    return derived(permuted);
}

pld_array pld_reshaped(pld_array array, int dimensions, const int64_t *extents) {
    struct view view = view_of(array);
    if (view.kind != VIEW_DENSE) return refuse_kind(view, __func__, "a dense array");
    const struct phrase fault = extents_fault(dimensions, extents);
    if (*fault.text) return REFUSE_VIEW(view, __func__, "%s", fault.text);
    const struct view shape = shape_of_extents(dimensions, extents, view.layout);
    if (view_size(&shape) != view_size(&view))
        return REFUSE_VIEW(view, __func__,
                           "the extents have %" PRId64 " elements, but the array %s",
                           view_size(&shape), view_shape(&view).text);
    if (!view_reshape(&view, dimensions, extents))
        return REFUSE_VIEW(view, __func__,
                           "the array is not packed in its layout; pld_copy packs it");
    return derived(view);
}

static pld_array parts_of(pld_array array, const char *call, bool imaginary) {
    const struct view view = view_of(array);
    if (view.kind == VIEW_CONSTANT && type_is_complex(view.type))
        return pld_real(imaginary ? view.imaginary : view.value.f64);
    if (view.kind != VIEW_DENSE) return refuse_kind(view, call, "a complex array");
    if (!type_is_complex(view.type))
        return REFUSE_VIEW(view, call, "it takes a complex array, but the array is %s",
                           type_name(view.type));
    return derived(view_of_parts(view, imaginary));
}

pld_array pld_real_part(pld_array complex_array) {
    return parts_of(complex_array, __func__, false);
}

pld_array pld_imaginary_part(pld_array complex_array) {
    return parts_of(complex_array, __func__, true);
}
