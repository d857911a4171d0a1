/* Copies between arrays and the caller's memory. */
#include "base/float_state.h"
#include "call/holdups.h"
#include "call/perform.h"
#include "codelets/map/narrow.h"
#include "patterns/host.h"
#include "patterns/place.h"
#include "patterns/stand_in.h"

enum variant { GOES_ON, WAITS };

static void check_write(struct call *call, const struct operation_value *value,
                        struct view *views) {
    call->takes = TAKES_ALL;
    views[0] = call_output(call, "to", value->arrays[0]);
    host_check(call, "from", views, value->memory, (size_t)value->options[0]);
    if (value->class->variant == WAITS) call_require_may_wait(call);
}

static void check_read(struct call *call, const struct operation_value *value, struct view *views) {
    call->takes = TAKES_ALL;
    views[0] = call_input(call, "from", value->arrays[0]);
    host_check(call, "to", views, value->memory, (size_t)value->options[0]);
    if (value->class->variant == WAITS) call_require_may_wait(call);
}

/* A plain view with its elements in the order of the caller's memory. */
static struct view flattened(struct call *call, struct view view, pld_access access) {
    if (view_flatten(&view)) return view;
    call_place_copy(call, &view, access);
    view = stand_in_for(call, &view, access);
    view_flatten(&view);
    return view;
}

static void submit_write(struct call *call, const struct operation_value *value,
                         struct view *views) {
    const struct view to = flattened(call, *views, PLD_WRITE);
    host_write(call, &to, value->memory);
    stand_ins_return(call, NULL);
}

static void submit_read(struct call *call, const struct operation_value *value,
                        struct view *views) {
    const struct view from = flattened(call, *views, PLD_READ);
    host_read(call, value->memory, &from);
    stand_ins_return(call, NULL);
}

static pld_future copy(const struct operation_class *class, pld_array array, const void *memory,
                       size_t bytes) {
    return PERFORM(*class, .arrays = {array}, .options = {(int64_t)bytes},
                   .memory = (void *)memory);
}

pld_future pld_write_async(pld_array to, const void *from, size_t bytes) {
    static const struct operation_class class = {__func__, check_write, submit_write, GOES_ON};
    return copy(&class, to, from, bytes);
}

pld_future pld_read_async(void *to, size_t bytes, pld_array from) {
    static const struct operation_class class = {__func__, check_read, submit_read, GOES_ON};
    return copy(&class, from, to, bytes);
}

pld_status pld_write(pld_array to, const void *from, size_t bytes) {
    static const struct operation_class class = {__func__, check_write, submit_write, WAITS};
    holdups_await_release(to, true);
    return pld_wait(copy(&class, to, from, bytes));
}

pld_status pld_read(void *to, size_t bytes, pld_array from) {
    static const struct operation_class class = {__func__, check_read, submit_read, WAITS};
    holdups_await_release(from, false);
    return pld_wait(copy(&class, from, to, bytes));
}

static pld_status read_scalar(const char *name, void *to, pld_type type, pld_array scalar) {
    union any_element value = {0};
    holdups_await_release(scalar, false);
    struct call call = call_begin(name);
    call.takes = TAKES_TENSORS | TAKES_UNSIGNED;
    const struct view view = call_input(&call, "scalar", scalar);
    CALL_REQUIRE(&call, to, "to is NULL");
    call_require_dimensions(&call, "scalar", &view, 0);
    host_check(&call, "to", &view, &value, type_size(view.type));
    call_require_may_wait(&call);
    if (call_ok(&call)) host_read(&call, &value, &view);
    pld_status status = pld_wait(call_end(&call));
    if (status || !to) return status;
    const struct float_state floats = float_state_enter();
    const struct number number = number_at(view.type, &value, 0);
    if (number_fits(type, number))
        number_put(type, to, 0, number);
    else
        status = error_set(PLD_E_VALUE, "%s: scalar is %s, which %s cannot hold; pld_copy converts",
                           name, digits_of(number.real).text,
                           type == PLD_I64 ? "an int64_t" : "a uint64_t");
    float_state_leave(floats);
    return status;
}

pld_status pld_read_real(double *to, pld_array scalar) {
    return read_scalar(__func__, to, PLD_F64, scalar);
}

pld_status pld_read_int(int64_t *to, pld_array scalar) {
    return read_scalar(__func__, to, PLD_I64, scalar);
}

pld_status pld_read_uint(uint64_t *to, pld_array scalar) {
    return read_scalar(__func__, to, PLD_U64, scalar);
}
