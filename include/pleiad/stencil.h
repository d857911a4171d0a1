#ifndef PLEIAD_STENCIL_H
#define PLEIAD_STENCIL_H

#include <pleiad/array.h>

#endif
