#include "patterns/products/product_tiles.h"

#include "call/placement.h"
#include "net/cluster.h"
#include "patterns/own_part.h"
#include "patterns/products/product_boxes.h"
#include "patterns/sparse/sparse_solve.h"

static const struct device *owner_of_c(const struct call *call, const struct product_views *p,
                                       const struct box *box) {
    return call_device_for(call, &p->c, face(box, M, N));
}

static const struct device *owner_of_a(const struct call *call, const struct product_views *p,
                                       const struct box *box) {
    return call_device_for(call, &p->a, face(box, M, K));
}

/* ---- Each piece of c at its owner */

/* The pieces of c that concern this rank, for a stretch of the inner extent: its own, and those to
 * which it sends a tile of `a` or b. They lie in `rows`, and in `columns` but for rows with such a
 * tile of `a`. */
struct concern {
    struct spans rows, columns, whole_rows;
};

static struct concern concern_in(struct call *call, const struct product_views *p,
                                 const struct box *box) {
    const struct view a =
        view_part(p->a, piece_between(view_whole(&p->a), COLUMNS, box->from[K], box->to[K]));
    const struct view b =
        view_part(p->b, piece_between(view_whole(&p->b), ROWS, box->from[K], box->to[K]));
    if (!in_cluster() || !call_keeps_to_ranks(call) || !is_dealt_plainly(&p->c) ||
        !is_dealt_plainly(&a) || !is_dealt_plainly(&b) || !is_on_every_rank(&p->alpha) ||
        !is_on_every_rank(&p->beta))
        return (struct concern){0};
    const struct view *const of_rows[] = {&a, &p->c}, *const of_columns[] = {&b, &p->c};
    const bool has_some_of_b = own_spans(call, COLUMNS, 1, of_columns).count;
    return (struct concern){has_some_of_b ? (struct spans){0} : own_spans(call, ROWS, 2, of_rows),
                            own_spans(call, COLUMNS, 2, of_columns),
                            own_spans(call, ROWS, 1, of_rows)};
}

static bool advance_in(const struct concern *concern, const struct product_views *p,
                       const struct box *within, struct box *box, int axis) {
    const bool is_whole_row =
        axis == N && spans_next(concern->whole_rows, box->from[M]) == box->from[M];
    if (!is_whole_row)
        box->to[axis] =
            least_of(spans_next(axis == M ? concern->rows : concern->columns, box->to[axis]),
                     within->to[axis]);
    return box_advance(p, within, box, axis);
}

/* Every rank has called note_written_by_owners for c. */
static void update_pieces(struct call *call, const struct product_views *p, struct box within) {
    struct product_views beside = *p;
    beside.is.form = PRODUCT_GENERAL;
    const struct concern concern = concern_in(call, p, &within);
    struct box box = within;
    for (box.to[M] = within.from[M]; advance_in(&concern, p, &within, &box, M);)
        for (box.to[N] = within.from[N];
             call_ok(call) && advance_in(&concern, p, &within, &box, N);) {
            const bool is_on_diagonal = box.from[M] == box.from[N];
            if (product_writes(p->is, box.from[M], box.from[N]))
                box_submit_sum(call, owner_of_c(call, p, &box), is_on_diagonal ? p : &beside, box);
        }
}

/* Ranks take the inner extent a stretch at a time, so that they need keep only one column of a's
 * tiles and one row of b's. But a long sum of floats must be taken in halves. */
static void follow_c(struct call *call, const struct product_views *p) {
    const struct box whole = whole_box(p);
    note_written_by_owners(&p->c);
    if (!in_cluster() || !whole.to[K] || (p->c.type == PLD_F32 && whole.to[K] > FLOAT_RUN)) {
        update_pieces(call, p, whole);
        return;
    }
    const struct product_views further = adding(*p);
    struct box panel = whole;
    for (panel.to[K] = 0; call_ok(call) && box_advance(p, &whole, &panel, K);)
        update_pieces(call, panel.from[K] ? &further : p, panel);
}

/* ---- Each piece of `a` at its owner */

/* Adds to c what the device's own pieces within the box contribute. */
static void add_share(struct call *call, const struct product_views *p, const struct device *device,
                      struct box rows) {
    const struct view c = view_part(p->c, face(&rows, M, N));
    struct product_views apart = product_apart(call, device, *p, &rows);
    struct box box = rows;
    for (box.to[K] = rows.from[K]; call_ok(call) && box_advance(&apart, &rows, &box, K);) {
        if (owner_of_a(call, &apart, &box) != device) continue;
        box_submit(call, device, &apart, box);
        apart = adding(apart);
    }
    product_add_in(call, &c, &apart.c);
}

/* A share is of so many tasks at most, so that a sum of floats does not drift. */
enum { MOST_IN_A_SHARE = 256 };

static void follow_a(struct call *call, const struct product_views *p) {
    const struct box whole = whole_box(p);
    int64_t *ends =
        call_scratch(call, devices_count(), sizeof *ends); /* of each one's last share */
    product_scale_tiles(call, *p);
    struct box rows = whole;
    for (rows.to[M] = 0; ends && (rows.from[M] = rows.to[M]) < whole.to[M];) {
        rows.to[M] = view_next_cut(&p->a, ROWS, rows.from[M]);
        memset(ends, 0, (size_t)devices_count() * sizeof *ends);
        struct box box = rows;
        for (box.to[K] = 0; call_ok(call) && box_advance(p, &whole, &box, K);) {
            const struct device *device = owner_of_a(call, p, &box);
            if (box.from[K] < ends[device->index]) continue;
            struct box share = box;
            for (int i = 1; i < MOST_IN_A_SHARE && box_advance(p, &whole, &share, K);) i++;
            share.from[K] = box.from[K];
            ends[device->index] = share.to[K];
            add_share(call, p, device, share);
        }
    }
}

bool product_by_tiles(struct call *call, const struct product_views *p) {
    const bool follows_a = view_is_dealt(&p->a) && view_size(&p->a) > 4 * view_size(&p->c);
    if (follows_a)
        follow_a(call, p);
    else if (view_is_dealt(&p->c))
        follow_c(call, p);
    return follows_a || view_is_dealt(&p->c);
}

/* ---- Solving: each step solves for some rows, and takes them out of the rows that are left */

/* A thin c goes to the tiles of `a`, rather than they to it. */
static void take_out(struct call *call, const struct product_views *p, struct box within,
                     int64_t step_rows) {
    struct product_views update = *p;
    update.is.form = PRODUCT_GENERAL;
    update.alpha = view_of(pld_int(-1));
    const bool is_thin = 4 * p->c.extent[COLUMNS] < step_rows;
    const struct concern concern =
        is_thin || !view_is_dealt(&p->a) ? (struct concern){0} : concern_in(call, &update, &within);
    struct box box = within;
    for (box.to[M] = within.from[M]; advance_in(&concern, &update, &within, &box, M);)
        for (box.to[N] = within.from[N]; advance_in(&concern, &update, &within, &box, N);)
            for (box.to[K] = within.from[K];
                 call_ok(call) && box_advance(&update, &within, &box, K);)
                box_submit_task(call, (is_thin ? owner_of_a : owner_of_c)(call, p, &box), &update,
                                &box);
}

/* Bands of rows are each used at one go, in case they stream through a GPU. Such a step first takes
 * the rows that are solved out of its own. */
static void solve_step(struct call *call, const struct product_views *p, int64_t from, int64_t to) {
    const struct box whole = whole_box(p);
    const bool is_lower = p->is.is_lower,
               has_whole_rows = !view_is_dealt(&p->a) && !view_is_cut(&p->a, COLUMNS);
    const int64_t columns = whole.to[N], order = whole.to[M];
    if (has_whole_rows)
        take_out(call, p,
                 (struct box){{from, 0, is_lower ? 0 : to}, {to, columns, is_lower ? from : order}},
                 to - from);
    const bool is_thin = 4 * columns < to - from;
    for (struct box box = {{from, 0, from}, {to, 0, to}};
         call_ok(call) && box_advance(p, &whole, &box, N);)
        box_submit_task(call, (is_thin ? owner_of_a : owner_of_c)(call, p, &box), p, &box);
    if (!has_whole_rows)
        take_out(call, p,
                 (struct box){{is_lower ? to : 0, 0, from}, {is_lower ? order : from, columns, to}},
                 to - from);
}

static void substitute(struct call *call, struct product_views p) {
    note_written_by_owners(&p.c);
    p.b = p.c;
    const struct box whole = whole_box(&p);
    int64_t count = 0;
    for (struct box box = {0}; box_advance(&p, &whole, &box, M);) count++;
    int64_t *cuts = call_scratch(call, count + 1, sizeof *cuts), *next = cuts;
    for (struct box box = {0}; cuts && box_advance(&p, &whole, &box, M);) *++next = box.to[M];
    for (int64_t i = 0; cuts && i < count; i++) {
        const int64_t step = p.is.is_lower ? i : count - 1 - i;
        solve_step(call, &p, cuts[step], cuts[step + 1]);
    }
}

/* A factor of 0 must leave `a` unread. If it is not a constant, it is therefore applied last. */
static void solve(struct call *call, struct product_views p) {
    const struct factor factor = {NULL, p.beta.type, p.beta.value};
    const bool is_constant = !p.beta.array;
    if (is_constant && !factor_is(factor, p.c.type, 1)) product_scale_tiles(call, p);
    if (is_constant && factor_is(factor, p.c.type, 0)) return;
    if (p.a.kind == VIEW_SPARSE)
        sparse_substitute(call, &p.c, &p.a, p.is);
    else
        substitute(call, adding(p));
    if (!is_constant) product_scale_tiles(call, p);
}

bool product_has_tiles(const struct product_views *p) {
    enum { MOST_GATHERED_BYTES = 256 << 10 };
    if (p->is.form == PRODUCT_SOLVE &&
        (p->a.kind == VIEW_SPARSE ||
         (view_bytes(&p->a) > MOST_GATHERED_BYTES && !view_is_in_one_tile(&p->a))))
        return true;
    return (p->is.form == PRODUCT_GRAM || p->is.form == PRODUCT_SOLVE) &&
           (view_is_dealt(&p->a) || view_is_dealt(&p->c));
}

void product_triangle_by_tiles(struct call *call, struct product_views p) {
    if (p.is.form == PRODUCT_SOLVE) {
        solve(call, p);
    } else {
        p.b = view_transposed(p.a);
        follow_c(call, &p);
    }
}
