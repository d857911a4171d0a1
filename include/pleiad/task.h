#ifndef PLEIAD_TASK_H
#define PLEIAD_TASK_H

#include <pleiad/array.h>

#endif
