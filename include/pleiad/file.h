/* Arrays in files: NumPy's .npy, Matrix Market, and text tables. */
#ifndef PLEIAD_FILE_H
#define PLEIAD_FILE_H

#include <pleiad/array.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    pld_type type;       /* 0: the file's own */
    const char *column;  /* of a table: its name, or its number from 0 */
    int64_t reserved[8]; /* must be zero */
} pld_load_options;

/* Reads a file into a new array; pld_check says why that failed. `options` may be NULL. */
pld_array pld_load(const char *path, const pld_load_options *options);

/* Writes the array's values as of this call, in the format of the path's extension. An existing
 * file is replaced only once the new one is complete. */
pld_future pld_save(const char *path, pld_array array);

#ifdef __cplusplus
}
#endif

#endif
