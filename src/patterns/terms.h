/* Reducing and scanning unsigned integers by the kernels for signed ones. */
#ifndef PATTERNS_TERMS_H
#define PATTERNS_TERMS_H

#include "patterns/stand_in.h"

/* The reducer that does for held elements what `op` does for those of this type. */
const pld_reducer *reducer_held(const pld_reducer *op, pld_type type);

/* Whether the held elements have other values, and that would show in a result of type `out`. */
static inline bool terms_must_widen(pld_type type, pld_type out) {
    return (type == PLD_U32 && out != PLD_U32) || (type == PLD_U64 && out == PLD_F64);
}

/* as_held for the elements that are reduced into that type. */
struct view as_terms(struct call *call, const struct view *x, pld_type out);

/* A constant that changes nothing. */
struct view identity_of(const pld_reducer *op, pld_type type);

#endif
