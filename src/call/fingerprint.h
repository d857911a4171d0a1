/* What a call adds to the hash that the ranks compare (net/cluster.h). It must hold all that
 * decides which messages the call sends, before it sends any, and nothing that may differ between
 * ranks. Outside a cluster, and for a call that this rank makes alone, these do nothing. */
#ifndef CALL_FINGERPRINT_H
#define CALL_FINGERPRINT_H

#include "call/perform.h"

void fingerprint_begin(const struct call *call); /* its name and its placement */
void fingerprint_word(const struct call *call, int64_t word);
void fingerprint_view(const struct call *call, const struct view *view);
void fingerprint_distribution(const struct call *call, struct distribution *distribution);

/* But for its arrays, which were added as `check` found them. */
void fingerprint_value(const struct call *call, const struct operation_value *value);

#endif
