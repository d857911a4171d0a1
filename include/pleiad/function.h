#ifndef PLEIAD_FUNCTION_H
#define PLEIAD_FUNCTION_H

#include <pleiad/array.h>

#endif
