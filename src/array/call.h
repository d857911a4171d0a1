/* One call of the public interface, from checking its operands to returning its future. After a
 * refusal every function here does nothing harmful, so a call states its checks one after another
 * and asks call_ok once. */
#ifndef ARRAY_CALL_H
#define ARRAY_CALL_H

#include "array/view.h"
#include "runtime/cost.h"

enum { CALL_MOST_OUTPUTS = 4 };

struct call {
    struct operation *operation;
    const struct device *device; /* where it runs, once placed */
    int threads;                 /* at most; 0: as many as help */

    bool has_written; /* a task that writes an output has been submitted */
    int output_count;
    struct call_output {
        struct array *array;
        bool is_renewed;
    } outputs[CALL_MOST_OUTPUTS];
    struct array *temporaries;
};

/* Holds runtime_lock until call_end. A refused call marks its outputs there; any other lifts the
 * marks of those that it overwrites whole. */
struct call call_begin(const char *name);
pld_future call_end(struct call *call);

static inline bool call_ok(const struct call *call) { return !call->operation->refused; }

/* Refuses the call with PLD_E_ARGUMENT unless the condition holds. The message is only made then.
 */
#define CALL_REQUIRE(call, condition, ...)                                  \
    (call_ok(call) && !(condition)                                          \
         ? operation_refuse((call)->operation, PLD_E_ARGUMENT, __VA_ARGS__) \
         : (void)0)

/* An operand that is read, one that is overwritten, and one that is both. Marked arrays may only be
 * overwritten, and only dense ones written. */
struct view call_input(struct call *call, const char *name, pld_array array);
struct view call_output(struct call *call, const char *name, pld_array array);
struct view call_update(struct call *call, const char *name, pld_array array);

/* An operand whose values do not matter. Its array is not settled. */
struct view call_lookup(struct call *call, const char *name, pld_array array);

/* Refuses the call unless the view has this many dimensions. */
void call_require_dimensions(struct call *call, const char *name, const struct view *view,
                             int dimensions);

/* A packed array that is freed after the call's work, with the model's shape, or as a vector. */
enum tiling { TILED_AS_USUAL, IN_ONE_TILE };
struct view call_temporary(struct call *call, pld_type type, const struct view *model,
                           enum tiling tiling);
struct view call_temporary_vector(struct call *call, pld_type type, int64_t length,
                                  enum tiling tiling);

/* Frees a temporary array before the call ends, so that the throttle counts it. */
void call_drop(struct call *call, const struct view *temporary);

#endif
