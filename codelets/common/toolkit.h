/* The CUDA Toolkit's libraries that are loaded at first use. Only in a build with CUDA. */
#ifndef CODELETS_COMMON_TOOLKIT_H
#define CODELETS_COMMON_TOOLKIT_H

#include <limits.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The path of a library such as "libcufft.so", of that major version, beside the CUDA runtime that
 * is in use. Returns the file's own name, at the path's end. */
const char *toolkit_path(char path[PATH_MAX], const char *name, int version);

/* As dlopen: from there, or else from the usual places. */
void *toolkit_open(const char *name, int version);

#ifdef __cplusplus
}
#endif
#endif
