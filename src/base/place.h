/* The placement and the priority that a thread has asked for. device/allowance.h says what the
 * first comes to. */
#ifndef BASE_PLACE_H
#define BASE_PLACE_H

#include <pleiad/device.h>

enum { PLACE_KIND, PLACE_NUMBER }; /* the words of a pld_place */
enum { PLACE_ANYWHERE, PLACE_CPUS, PLACE_GPUS, PLACE_ON_DEVICE };

/* As pld_use and pld_use_priority last set them. */
pld_place place_present(void);
int priority_present(void);

#endif
