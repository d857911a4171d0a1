/* An operation as a value: which one, on what, and with which options. A public function fills one
 * in and performs it. Recording copies the value and the ranks compare it, so an operation has no
 * code for either. */
#ifndef CALL_PERFORM_H
#define CALL_PERFORM_H

#include "base/hash.h"
#include "call/call.h"

#include <pleiad/function.h>

enum { MOST_ARRAYS = 5, MOST_REDUCERS = 2, MOST_OPTIONS = 5, MOST_ATTACHMENTS = 4 };
enum { MOST_VIEWS = 18 };

struct operation_value {
    const struct operation_class *class;
    pld_array arrays[MOST_ARRAYS];
    const pld_function *function;
    const pld_reducer *reducers[MOST_REDUCERS];
    int64_t options[MOST_OPTIONS]; /* the same on every rank */

    /* Memory that need only last for the call, such as a list of operands: a recording copies it,
     * once `check` has accepted it. */
    struct attachment {
        const void *data;
        size_t bytes;
    } attached[MOST_ATTACHMENTS];
    void *memory; /* the caller's, which a replay reads or writes anew */
};

/* `check` sets `views`, of which there are MOST_VIEWS, and refuses bad arguments. `submit` gets the
 * same views, and runs only for a call that is neither refused nor being recorded. */
typedef void operation_step(struct call *call, const struct operation_value *value,
                            struct view *views);

struct operation_class {
    const char *name;
    operation_step *check, *submit;
    int variant; /* tells apart the operations that share those */
};

pld_future perform(const struct operation_value *value);

#define PERFORM(operation, ...) \
    perform(&(struct operation_value){.class = &(operation), __VA_ARGS__})

static inline struct attachment attach_operands(int count, const pld_array *operands) {
    return (struct attachment){operands, (size_t)count * sizeof *operands};
}

static inline int64_t option_of_real(double real) { return (union element){.f64 = real}.i64; }
static inline double real_of_option(int64_t option) { return (union element){.i64 = option}.f64; }

/* Only for the ranks to compare: the text cannot be had back. */
static inline int64_t option_of_text(const char *text) {
    return (int64_t)hash(HASH_START, text, strlen(text));
}

#endif
