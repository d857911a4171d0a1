#include "bench/operations/reducers.h"

PLD_REDUCER(sum, float, 0, (a, b), { return a + b; })

PLD_FUNCTION(squared_residual, float, (float, x, float, y), {
    const float residual = 2 * x + y;
    return residual * residual;
})

const pld_reducer *const plain_sum = &sum;
const pld_function *const plain_squared_residual = &squared_residual;
