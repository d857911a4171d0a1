#ifndef PLEIAD_BLAS1_H
#define PLEIAD_BLAS1_H

#include <pleiad/array.h>

#endif
