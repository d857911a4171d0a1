/* Working out, on the host, the plan of one band; see struct planned_band. */
#ifndef PATTERNS_SPARSE_BAND_SURVEY_H
#define PATTERNS_SPARSE_BAND_SURVEY_H

#include "array/sparsity.h"
#include "call/call.h"

struct band_survey {
    int64_t first_row, rows, entries;
    int64_t *starts; /* counted from the matrix's first entry */
    pld_type column_type;
    void *columns; /* which are renumbered in place */

    /* The result, as the call's scratch. The `rows` of the needs are NULL. */
    int64_t need_count;
    struct need *needs;
    int64_t *border; /* the row of the vector for each of its elements */
};

/* Fills in all of `planned` that is the band's own. Without memory it refuses the call. */
void band_survey(struct call *call, struct band_survey *survey, struct planned_band *planned,
                 const struct view *vector, bool may_have_inside);

#endif
