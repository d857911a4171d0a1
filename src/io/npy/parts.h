/* .npy files in a cluster, where each rank reads and writes only the lines that it owns. These
 * calls are collective, and a failure is that of every rank. */
#ifndef IO_NPY_PARTS_H
#define IO_NPY_PARTS_H

#include "io/peers.h"

extern const peers library_peers;

/* After a failure there is no array to free. */
bool parts_load(pld_array *array, const char *path, const read_options *options, io_report *report);

/* Of a dense array that is no scalar, to a regular file. */
bool parts_save(const char *path, pld_array array, io_report *report);

#endif
