/* What pld_shutdown does to the arrays: before it waits for all work, and after. */
#ifndef OPS_ARRAYS_LIFETIME_H
#define OPS_ARRAYS_LIFETIME_H

void arrays_release_all(void);
void arrays_free_all(void);

#endif
