#ifndef PLEIAD_TRACE_H
#define PLEIAD_TRACE_H

#include <pleiad/array.h>

#endif
