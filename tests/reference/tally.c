#include "tests/reference/tally.h"

PLD_REDUCER(tally_i32, int32_t, -1, (a, b), { return (int32_t)((uint32_t)a + (uint32_t)b + 1); })
PLD_REDUCER(tally_i64, int64_t, -1, (a, b), { return (int64_t)((uint64_t)a + (uint64_t)b + 1); })
PLD_REDUCER(tally_f32, float, -0.0F, (a, b), { return a + b; })
PLD_REDUCER(tally_f64, double, -0.0, (a, b), { return a + b; })

const pld_reducer *tally_of(pld_type type) {
    static const pld_reducer *const tallies[] = {[PLD_I32] = &tally_i32,
                                                 [PLD_I64] = &tally_i64,
                                                 [PLD_F32] = &tally_f32,
                                                 [PLD_F64] = &tally_f64};
    return tallies[type];
}
