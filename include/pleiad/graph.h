#ifndef PLEIAD_GRAPH_H
#define PLEIAD_GRAPH_H

#include <pleiad/array.h>

#endif
