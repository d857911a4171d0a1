#ifndef PLEIAD_BLAS23_H
#define PLEIAD_BLAS23_H

#include <pleiad/array.h>

#endif
