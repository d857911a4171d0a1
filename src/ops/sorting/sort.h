/* What other operations take from the sorts. All are for a placed call. */
#ifndef OPS_SORTING_SORT_H
#define OPS_SORTING_SORT_H

#include "call/call.h"
#include "codelets/sort/sort_rows.h"

void require_order(struct call *call, int64_t order);

/* as_held, but the sorts take PLD_U32 and PLD_U64 keys as they are. */
struct view as_keys(struct call *call, const struct view *keys, pld_access access);

/* Of sorting all lines of so many keys. */
struct work sort_work(const struct view *keys, int64_t length);

/* `out` is the keys themselves, or if it `gives_positions` is for those. The first takes vectors
 * that have elements, and the second sorts each row of matrices. */
void sort_vector(struct call *call, const struct view *out, const struct view *keys,
                 struct sort_rows_argument how);
void sort_rows(struct call *call, const struct view *out, const struct view *keys,
               struct sort_rows_argument how);

#endif
