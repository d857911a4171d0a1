/* Checking and preparing the operands of a user's function. */
#ifndef OPS_USER_CODE_FUNCTION_H
#define OPS_USER_CODE_FUNCTION_H

#include "call/perform.h"
#include "call/placement.h"
#include "codelets/jit/function.h"
#include "patterns/map.h"

/* Refuses code that this library did not make or cannot read. */
void function_check_code(struct call *call, const char *name, const pld_internal_code *code);

/* An operation that applies a function has its operands as the first attachment, and their count
 * as the first option. */
enum { OPERAND_COUNT };
_Static_assert(2 + (int)FUNCTION_MOST_OPERANDS <= (int)MOST_VIEWS, "an output and a shape fit too");

/* Sets a view for each parameter, or refuses the call: the function, the count and the types. */
void function_inputs(struct call *call, const struct operation_value *value, bool takes_near,
                     struct view *views);

/* Refuses an output of another type than the result of f, which function_inputs has accepted. */
void function_check_output(struct call *call, const pld_function *f, const struct view *out);

/* Refuses elements and neighbourhoods that do not broadcast to the shape. */
void function_check_shapes(struct call *call, const pld_function *f, const struct view *views,
                           const char *shape_name, const struct view *shape);

/* Places a call that applies f at every element of the shape, and gives its work. Then sets
 * `prepared` to the output, and each parameter's view, in its own type and the shape's dimensions:
 * an element is converted and broadcast; a pointer's operand is `whole`, packed and in one tile; a
 * neighbourhood is dense. */
struct work function_place(struct call *call, const pld_function *f, struct operand out,
                           const struct view *views, const struct view *shape,
                           struct map_operand *prepared);

/* as_held for those that are not whole, once they are matrices. */
void function_hold(struct call *call, int count, struct map_operand *operands);

/* Maps a function whose operands function_place has prepared. `flops` are for each element. */
void function_map(struct call *call, const pld_function *f, double flops,
                  struct map_operand *prepared);

/* A guess at the flops of one element, from the body's text. */
double function_flops(const pld_internal_code *code);

#endif
