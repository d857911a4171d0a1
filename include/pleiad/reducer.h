#ifndef PLEIAD_REDUCER_H
#define PLEIAD_REDUCER_H

#include <pleiad/array.h>

#endif
