#include "patterns/sparse/sparse_plan.h"

#include "base/hash.h"
#include "call/local.h"
#include "call/placement.h"
#include "future/future.h"
#include "net/cluster.h"
#include "patterns/host.h"
#include "patterns/sparse/band_survey.h"

#include <string.h>

/* Each plan holds a copy of the columns. With many tiles, there would be too many messages. */
enum { MOST_PLANS = 4, MOST_TILES_FOR_A_RANK = 16 };

/* Making a plan is an operation of its own, whose copies to and from the host are further ones. */
struct planning {
    struct call call, copies;
    struct array *sparse;
    const struct view *vector;
    struct sparse_plan *plan;
    struct band_survey *surveys;
};

/* The ranks agree first, since the copies may wait for messages that would otherwise never come. */
static void await_copies(struct planning *job) {
    const pld_future future = call_close(&job->copies);
    futures_hurry(false);
    local_agree(&job->call);
    future_settle(future);
    struct cause *cause = operation_cause(future);
    if (cause) call_refuse_as(&job->call, cause);
    cause_drop(cause);
}

static void *read_part(struct planning *job, const struct piece_operand *part) {
    const struct view view = view_part(*part->view, part->piece);
    void *values = call_scratch(&job->call, view_size(&view), type_size(view.type));
    if (values) host_read_on(&job->copies, values, &view, ranks_own());
    return values;
}

static void read_bands(struct planning *job) {
    const struct sparsity *sparsity = job->sparse->sparsity;
    const struct view starts = view_of_vector(sparsity->starts);
    const struct interval own = view_own_range(&starts);
    const int64_t first = own.from < own.to ? band_at(sparsity, own.from) : 0;
    const int64_t count = own.from < own.to ? band_at(sparsity, own.to - 1) + 1 - first : 0;
    struct sparse_plan *plan = job->plan;
    job->surveys = call_scratch(&job->call, count, sizeof *job->surveys);
    if (plan) plan->bands = call_allocate(&job->call, count, sizeof *plan->bands);
    job->copies = call_inner(job->call.name);
    for (int64_t i = 0; plan && i < count && call_ok(&job->call); i++) {
        struct band band;
        sparse_band(&job->call, &band, job->sparse, first + i);
        const struct piece_operand *columns = &band.operands[BAND_COLUMNS];
        plan->bands[plan->band_count++].index = first + i;
        job->surveys[i] = (struct band_survey){
            band.rows.first[ROWS],       band.rows.extent[ROWS],
            columns->piece.extent[ROWS], read_part(job, &band.operands[BAND_STARTS]),
            columns->view->type,         .columns = read_part(job, columns)};
    }
    await_copies(job);
}

static struct array *store(struct planning *job, pld_type type, int64_t length, const void *values,
                           const struct device *device) {
    if (!length || !call_ok(&job->call)) return NULL;
    const struct view vector = call_temporary_vector(&job->copies, type, length, device);
    if (call_ok(&job->copies)) host_write(&job->copies, &vector, values);
    if (!vector.array) return NULL;
    vector.array->grid.tiles[0]->temporary = false; /* it outlasts the call */
    return call_keep(&job->copies, &vector);
}

static bool has_list(const struct need *need) { return need->count < need->end - need->first; }

static void store_list(struct planning *job, struct need *need, const int64_t *rows) {
    const struct tile *tile = piece_tile(job->vector, (struct piece){{need->first, 0}, {1, 1}});
    if (has_list(need)) need->rows = store(job, PLD_I64, need->count, rows, tile->keeper);
}

/* ---- A need is told to its rank as these words, and then its list. */

enum { TOLD_FIRST, TOLD_END, TOLD_COUNT, TOLD_WORDS };

/* Advances each rank's place in `words`; with none, it only counts. */
static void tell_needs(const struct planning *job, int64_t *words, int64_t *places) {
    for (const struct band_survey *band = job->surveys; band < job->surveys + job->plan->band_count;
         band++)
        for (const struct need *need = band->needs; need < band->needs + band->need_count; need++) {
            if (need->rank == ranks_own()) continue;
            const int64_t listed = has_list(need) ? need->count : 0, at = places[need->rank];
            places[need->rank] += TOLD_WORDS + listed;
            if (!words) continue;
            words[at + TOLD_FIRST] = need->first, words[at + TOLD_END] = need->end;
            words[at + TOLD_COUNT] = need->count;
            memcpy(words + at + TOLD_WORDS, band->border + need->at,
                   (size_t)listed * sizeof *words);
        }
}

static const int64_t *exchange_needs(struct planning *job, int64_t **starts) {
    const int count = ranks_count();
    int64_t *places = *starts = call_scratch(&job->call, count + 2, sizeof *places), *words = NULL;
    if (places) {
        tell_needs(job, NULL, places + 2);
        for (int rank = 0; rank < count; rank++) places[rank + 2] += places[rank + 1];
        words = call_scratch(&job->call, places[count + 1], sizeof *words);
    }
    if (words) tell_needs(job, words, places + 1);
    return local_exchange(&job->call, words, places);
}

static struct need told_need(int rank, const int64_t *words, int64_t *at) {
    words += *at;
    const struct need need = {rank, words[TOLD_FIRST], words[TOLD_END], .count = words[TOLD_COUNT]};
    *at += TOLD_WORDS + (has_list(&need) ? need.count : 0);
    return need;
}

static void store_favours(struct planning *job, const int64_t *words, const int64_t *starts) {
    struct sparse_plan *plan = job->plan;
    int64_t count = 0;
    for (int64_t at = 0; at < starts[ranks_count()]; count++) told_need(0, words, &at);
    plan->favours = call_allocate(&job->call, count, sizeof *plan->favours);
    for (int rank = 0; plan->favours && rank < ranks_count(); rank++)
        for (int64_t at = starts[rank]; at < starts[rank + 1];) {
            const int64_t *list = words + at + TOLD_WORDS;
            struct need *favour = &plan->favours[plan->favour_count++];
            *favour = told_need(rank, words, &at);
            store_list(job, favour, list);
        }
}

static void store_bands(struct planning *job) {
    struct sparse_plan *plan = job->plan;
    int64_t count = 0;
    for (int64_t i = 0; i < plan->band_count; i++) count += job->surveys[i].need_count;
    plan->needs = call_allocate(&job->call, count, sizeof *plan->needs);
    for (int64_t i = 0; plan->needs && i < plan->band_count; i++) {
        const struct band_survey *survey = &job->surveys[i];
        struct planned_band *band = &plan->bands[i];
        band->columns = store(job, survey->column_type, survey->entries, survey->columns,
                              job->sparse->sparsity->bands.rows[band->index].device);
        band->need_from = plan->need_count, band->need_to = band->need_from + survey->need_count;
        for (int64_t k = 0; k < survey->need_count; k++) {
            struct need *need = &plan->needs[plan->need_count++];
            *need = survey->needs[k];
            if (need->rank == ranks_own()) store_list(job, need, survey->border + need->at);
        }
    }
}

static struct sparse_plan *make_plan(struct call *call, struct array *sparse,
                                     const struct view *vector, bool insides) {
    struct planning job = {call_inner(call->name), .sparse = sparse, .vector = vector};
    cluster_note_call("a sparse matrix's plan");
    job.call.device = device_main_host();
    job.plan = call_allocate(&job.call, 1, sizeof *job.plan);
    read_bands(&job);
    for (int64_t i = 0; job.plan && call_ok(&job.call) && i < job.plan->band_count; i++)
        band_survey(&job.call, &job.surveys[i], &job.plan->bands[i], vector, insides);
    int64_t *starts;
    const int64_t *told = exchange_needs(&job, &starts);
    if (told) {
        job.copies = call_inner(call->name);
        job.copies.device = device_main_host();
        store_bands(&job);
        store_favours(&job, told, starts);
        await_copies(&job);
        local_agree(&job.call);
    }
    if (!call_ok(&job.call)) {
        call_refuse_as(call, job.call.operation->cause);
        sparse_plans_drop(&job.plan);
    }
    call_close(&job.call);
    return job.plan;
}

/* ---- Finding one */

static bool may_plan(const struct call *call, struct array *sparse, const struct view *vector) {
    const struct view starts = view_of_vector(sparse->sparsity->starts);
    const int64_t most_tiles = (int64_t)MOST_TILES_FOR_A_RANK * ranks_count();
    return call_ok(call) && view_spans_ranks(&starts) && call_keeps_to_ranks(call) &&
           vector->kind == VIEW_DENSE && vector->extent[ROWS] > 1 && view_size(vector) &&
           !vector->array->grid.is_dealt && !distribution_is_copy(vector->array->distribution) &&
           !view_is_cut(vector, COLUMNS) &&
           (vector->extent[COLUMNS] == 1 || vector->stride[ROWS] > vector->stride[COLUMNS]) &&
           vector->stride[ROWS] % view_leading(vector) == 0 &&
           starts.array->grid.count <= most_tiles && vector->array->grid.count <= most_tiles;
}

/* Its columns could be behind an acquire, so no plan is made during one. */
const struct sparse_plan *sparse_plan_for(struct call *call, struct array *sparse,
                                          const struct view *vector, bool insides) {
    if (!may_plan(call, sparse, vector)) return NULL;
    const int64_t leading = view_leading(vector);
    const int64_t words[] = {(int64_t)sparse->cut_count, (int64_t)vector->array->grid.hash, insides,
                             vector->offset / leading, vector->stride[ROWS] / leading};
    const uint64_t key = hash_words(HASH_START, words, sizeof words);
    struct sparse_plan **place = &sparse->sparsity->plans;
    int count = 0;
    for (; *place && (*place)->key != key; count++) place = &(*place)->next;
    if (!*place && count < MOST_PLANS && !loans_exist())
        *place = make_plan(call, sparse, vector, insides);
    if (*place) (*place)->key = key;
    return *place;
}

void sparse_planned_band(const struct call *call, struct band *band, struct array *sparse,
                         const struct planned_band *planned) {
    sparse_band(call, band, sparse, planned->index);
    if (!planned->columns) return;
    band->views[BAND_COLUMNS] = view_of_vector(planned->columns);
    band->operands[BAND_COLUMNS] = whole_operand(&band->views[BAND_COLUMNS], PLD_READ);
}
