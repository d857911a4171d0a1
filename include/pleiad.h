/* Pleiad: array operations that run as StarPU tasks on CPUs and GPUs, and return futures.
 *
 * In every call, outputs come first, indices start at 0 and ranges are half-open. An operation
 * returns at once, and its result is as if all operations ran in the order submitted. Any thread
 * may call. */
#ifndef PLEIAD_H
#define PLEIAD_H

#include <pleiad/array.h>
#include <pleiad/device.h>
#include <pleiad/eigen.h>
#include <pleiad/elementwise.h>
#include <pleiad/file.h>
#include <pleiad/future.h>
#include <pleiad/reduce.h>
#include <pleiad/runtime.h>
#include <pleiad/sort.h>
#include <pleiad/status.h>
#include <pleiad/view.h>

#endif
