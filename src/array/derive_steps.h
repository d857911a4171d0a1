/* What the files that make the public views share. */
#ifndef ARRAY_DERIVE_STEPS_H
#define ARRAY_DERIVE_STEPS_H

#include "array/view.h"
#include "future/sequel.h"

pld_array derived(struct view view);

/* It keeps the array beneath it, so that a call which would write the view marks that. */
pld_array failed_view(struct view view, pld_future failure);

#define REFUSE_VIEW(view, call, ...) \
    failed_view(view, future_failure(call, PLD_E_ARGUMENT, __VA_ARGS__))

/* The failure of a call that takes what is `wanted`, such as "a vector", and is given this. */
pld_array refuse_kind(struct view view, const char *call, const char *wanted);

#endif
