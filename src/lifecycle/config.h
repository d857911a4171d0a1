/* The settings: those of pld_config, the environment and the defaults. */
#ifndef LIFECYCLE_CONFIG_H
#define LIFECYCLE_CONFIG_H

#include <pleiad/runtime.h>

/* The caller's settings (may be NULL), with the environment's in the fields left zero, checked. */
pld_status config_resolve(pld_config *config, const pld_config *given);

#endif
