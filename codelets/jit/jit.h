/* Kernels that hold the user's code, compiled by NVRTC when a task first needs them, and kept in
 * memory and on disk. Only in a build with CUDA. */
#ifndef CODELETS_JIT_JIT_H
#define CODELETS_JIT_JIT_H

#include "codelets/common/kernel.h"

#include <pleiad/internal_code.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Writing a source. It begins with jit_prelude.cuh. Running out of memory is noticed later. */

struct jit_source;

void jit_print(struct jit_source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Pastes a file that the Makefile lists in EMBEDDED, such as "codelets/reduce/reduce_skeleton.cuh",
 * and the listed files that it includes. Each but a .def is pasted once; other includes are
 * dropped. */
void jit_include(struct jit_source *source, const char *path);

/* Defines the device function `user::as`, with the code's parameters, right after the prelude. It
 * takes any `user::Near<Centre>` for a neighbourhood. */
void jit_print_code(struct jit_source *source, const char *as, const pld_internal_code *code);

/* "int", "long", "float" or "double". */
const char *jit_type_name(pld_type type);

/* That of a result or a neighbour, as PLD_INTERNAL_STORED has it. */
const char *jit_stored_name(const pld_internal_parameter *parameter);

/* ---- Running it */

enum { JIT_MOST_CODES = 4, JIT_MOST_KERNELS = 4 };

/* All that a source depends on. `write` is called only if no equal request came before, so it may
 * read nothing else. A variant is compared as bytes: it has no padding, or is zeroed first. */
struct jit_request {
    void (*write)(struct jit_source *source, const struct jit_request *request);
    const void *variant;
    size_t variant_bytes;
    const pld_internal_code *codes[JIT_MOST_CODES]; /* any may be NULL */
};

struct jit_grid {
    unsigned blocks[2], threads[2]; /* x and y; a 0 counts as 1 */
    size_t shared_bytes;
};

/* Launches the source's `extern "C" __global__` function of this name, a literal, on the current
 * GPU. Fails through kernel_fail: with PLD_E_COMPILE, the file, the line and the log, each time
 * that a rejected source is asked for. */
pld_status jit_launch(const struct jit_request *request, const char *name, struct jit_grid grid,
                      void **arguments, void *stream);

/* Whether that would wait for no compiler. From the second time that a request is asked about, it
 * is compiled in the background. */
bool jit_is_at_hand(const struct jit_request *request);

/* Waits for that compile, and lets no other begin. A process must not exit in the middle of one. */
void jit_stop_background(void);

/* The first half of jit_launch, for an architecture such as 90. It needs no GPU. */
pld_status jit_compile(const struct jit_request *request, int architecture);

#ifdef __cplusplus
}
#endif

#endif
