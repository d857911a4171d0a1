#ifndef PLEIAD_SELECT_H
#define PLEIAD_SELECT_H

#include <pleiad/array.h>

#endif
