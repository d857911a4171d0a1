#include "call/scalar.h"
#include "array/axes.h"

#include <inttypes.h>

void scalar_check(struct call *call, const char *name, struct view view, pld_type type) {
    CALL_REQUIRE(call, !type_is_complex(view.type) || type_is_complex(type),
                 "%s is complex, which %s cannot hold; see pld_real_part", name, type_name(type));
    if (!call_ok(call) || !type_is_integer(type)) return;
    if (view.kind == VIEW_INDEX && view_size(&view)) {
        const int64_t last = view.extent[view.value.i64] - 1;
        if ((uint64_t)last > type_greatest(type))
            operation_refuse(call->operation, PLD_E_VALUE,
                             "%s is pld_index and reaches %" PRId64 ", which %s cannot hold", name,
                             last, type_name(type));
    } else if (view.kind == VIEW_CONSTANT && !number_fits(type, constant_number(&view))) {
        operation_refuse(call->operation, PLD_E_VALUE,
                         "%s is %s, which %s cannot hold; pld_copy converts", name,
                         digits_of(constant_number(&view).real).text, type_name(type));
    }
}
