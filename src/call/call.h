/* One call of the public interface, from checking its operands to returning its future. After a
 * refusal every function here does nothing harmful, so a call states its checks one after another
 * and asks call_ok once. */
#ifndef CALL_CALL_H
#define CALL_CALL_H

#include "array/view.h"
#include "device/allowance.h"
#include "device/cost.h"

enum { CALL_MOST_OUTPUTS = 16 };

/* What an operation takes beside vectors and matrices of the ELEMENT_TYPES. */
enum { TAKES_TENSORS = 1, TAKES_UNSIGNED = 2, TAKES_COMPLEX = 4, TAKES_ALL = 7 };

struct call {
    const char *name;
    uint64_t serial; /* no other call has it */
    struct operation *operation;
    struct pld_graph *graph; /* the one that this thread is recording, or NULL */
    struct allowance allowance;
    unsigned
        takes; /* other operands are refused. An operation's check sets it, before it finds any. */
    const struct device *device;      /* once placed: where work runs that has no owner */
    bool floats;                      /* no operand is distributed, so data follows the work */
    uint32_t choices;                 /* for the next task; see struct task_request */
    const struct distribution *model; /* of an operand, for those first used here */

    bool is_alone;    /* other ranks may not be making it, so it must not affect them */
    bool is_astray;   /* refused, because the ranks are out of step or it comes from a callback */
    bool has_codelet; /* of the user's, for which work on other parts of its arrays should not wait
                       */
    bool is_enclosed; /* it is part of a replay */
    bool has_many_tasks; /* for now, so that each takes one core and no team */
    bool in_small_tiles; /* its temporary arrays are; see call_make_room */
    bool takes_local;    /* its operand differs from rank to rank */

    bool has_written; /* a task that writes an output has been submitted */
    int output_count;
    struct call_output {
        struct array *array;
        bool is_renewed, is_broad; /* all of it is overwritten; much of it is written */
    } outputs[CALL_MOST_OUTPUTS];
    struct array *temporaries;
    struct stand_in *stand_ins; /* see stand_in.h */
    struct scratch *scratch;
};

/* Holds runtime_lock until call_end. A refused call marks its outputs there; any other lifts the
 * marks of those that it overwrites whole. */
struct call call_begin(const char *name);
pld_future call_end(struct call *call);

/* A call that submits nothing; and one that only lets go of things, which works in any state. */
struct call call_begin_alone(const char *name);
struct call call_begin_regardless(const char *name);

/* An operation of the library's own, inside runtime_lock. It runs where the data lives. */
struct call call_inner(const char *name);
pld_future call_close(struct call *call);

/* Until this is given NULL, the calls that this thread begins are parts of `whole`, and share its
 * operation and its hold on runtime_lock. */
void call_enclose(struct call *whole);
struct call *call_enclosing(void);

/* The device of the batch that takes the call's tasks, or NULL. */
const struct device *call_batch_device(const struct call *call);

/* Refuses the call for a failure that it inherits. */
void call_refuse_as(struct call *call, struct cause *cause);

/* What call_end does to each output. */
void call_mark(const struct call *call, struct array *output, bool is_renewed);

/* Refuses the call if the thread is recording. Placing and submitting begin with this. */
void call_require_unrecorded(struct call *call);

/* For a call that will wait for its own work, once its operands are known. */
void call_require_may_wait(struct call *call);

/* Zeroed host memory, to be freed. NULL once the call is refused, as it is if there is none. */
void *call_allocate(struct call *call, int64_t count, size_t size);
void *call_scratch(struct call *call, int64_t count, size_t size); /* freed when the call ends */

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

/* call_update for a reduction into the operand. If the view is all of a PLD_COPY that combines by
 * `op` (if that is NULL, by any), the merging of its private copies is deferred. */
struct view call_accumulate(struct call *call, const char *name, pld_array array,
                            const pld_reducer *op);
bool defers_merging(const struct view *view, const pld_reducer *op);

/* The steps of the above. A peek only finds the array; a look-up also merges its private copies. */
struct view call_peek(struct call *call, const char *name, pld_array array);
struct view call_lookup(struct call *call, const char *name, pld_array array);
void call_require_unmarked(struct call *call, const struct view *view);
void call_settle(struct call *call, const struct view *view);

/* The above do this for their operands. It says what the call will wait for; see holdups.h. */
void call_note_use(struct call *call, struct array *array, bool writes);

/* Refuses the call unless the view has this many dimensions. */
void call_require_dimensions(struct call *call, const char *name, const struct view *view,
                             int dimensions);

/* A packed array that is freed after the call's work, with the model's shape, or as a vector. It is
 * one tile at a device; or if that is NULL, cut like the model, or else as any new array would be.
 */
struct view call_temporary(struct call *call, pld_type type, const struct view *model,
                           const struct device *at);
struct view call_temporary_vector(struct call *call, pld_type type, int64_t length,
                                  const struct device *at);

/* Whether call_temporary can follow the model's tiles: they must cut it between its lines. */
bool may_be_cut_like(const struct view *model);

/* A temporary array in the model's shape with this distribution, which it then owns. With
 * `in_place`, it lies in the very memory that the model's array wraps. The second is a vector. */
struct view call_temporary_spread(struct call *call, pld_type type, const struct view *model,
                                  struct distribution *distribution, bool in_place);
struct view call_temporary_distribution(struct call *call, pld_type type,
                                        struct distribution *distribution);

/* Frees a temporary array before the call ends, so that the throttle counts it; or takes it over.
 */
void call_drop(struct call *call, const struct view *temporary);
struct array *call_keep(struct call *call, const struct view *temporary);
void call_drop_all(struct call *call); /* and its scratch */

#endif
