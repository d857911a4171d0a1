/* Pleiad: array operations that run as StarPU tasks on CPUs and GPUs, and return futures.
 *
 * In every call, outputs come first, indices start at 0 and ranges are half-open. An operation
 * returns at once, and its result is as if all operations ran in the order submitted. Any thread
 * may call.
 *
 * In a cluster, every rank makes the same calls in the same order, from one thread at a time and
 * never from a callback. Calls that wait are collective, and give every rank the same status and
 * data; pld_ready, pld_wait_for, pld_wait_any and pld_then speak of this rank's share only. */
#ifndef PLEIAD_H
#define PLEIAD_H

#include <pleiad/array.h>
#include <pleiad/blas.h>
#include <pleiad/device.h>
#include <pleiad/distribution.h>
#include <pleiad/eigen.h>
#include <pleiad/elementwise.h>
#include <pleiad/factor.h>
#include <pleiad/file.h>
#include <pleiad/fourier.h>
#include <pleiad/function.h>
#include <pleiad/future.h>
#include <pleiad/graph.h>
#include <pleiad/random.h>
#include <pleiad/reduce.h>
#include <pleiad/reducer.h>
#include <pleiad/runtime.h>
#include <pleiad/scan.h>
#include <pleiad/scatter.h>
#include <pleiad/select.h>
#include <pleiad/sort.h>
#include <pleiad/status.h>
#include <pleiad/stencil.h>
#include <pleiad/task.h>
#include <pleiad/tile.h>
#include <pleiad/trace.h>
#include <pleiad/view.h>

#endif
