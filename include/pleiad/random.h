#ifndef PLEIAD_RANDOM_H
#define PLEIAD_RANDOM_H

#include <pleiad/array.h>

#endif
