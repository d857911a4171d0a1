#ifndef PLEIAD_SCAN_H
#define PLEIAD_SCAN_H

#include <pleiad/array.h>

#endif
