/* Each thread goes through its share of the indices twice: to count, and then to write. */
#include "codelets/select/route.h"

#include <omp.h>

enum { GRAIN = 1 << 15 };
enum { RECENT = 1024 }; /* so that a row which everybody asks for is sent only once to each */

struct recent {
    int64_t index, place;
};

static void set_integer(const pld_tile *tile, int64_t at, int64_t value) {
    if (tile->type == PLD_I32)
        ((int32_t *)tile->data)[at] = (int32_t)value;
    else
        ((int64_t *)tile->data)[at] = value;
}

/* Runs are usually about equally long. */
static int64_t run_of(const struct route_argument *route, double runs_per_row, int64_t index) {
    int64_t run = least_of((int64_t)((double)index * runs_per_row), route->runs - 1);
    while (index >= route->ends[run]) run++;
    while (run && index < route->ends[run - 1]) run--;
    return run;
}

/* Advances each run's place. Returns the position of the first stray index, or INT64_MAX. */
static int64_t pass(const pld_tile *tiles, const struct route_argument *route, int share,
                    int shares, int64_t *places, bool writes) {
    const pld_tile indices = tiles[ROUTE_INDICES], grouped = tiles[ROUTE_GROUPED],
                   links = tiles[ROUTE_LINKS];
    const int64_t rows = route->ends[route->runs - 1], each = divide_up(indices.rows, shares);
    const bool is_gather = !route->is_for_scatter;
    const double runs_per_row = (double)route->runs / (double)rows;
    struct recent recents[RECENT];
    memset(recents, -1, sizeof recents);
    int64_t stray = INT64_MAX;
    for (int64_t i = share * each, end = least_of(i + each, indices.rows); i < end; i++) {
        const int64_t index = integer_at(indices.type, indices.data, i * indices.row_stride);
        const bool is_stray = index < 0 || index >= rows;
        const int64_t run = is_stray ? route->own_run : run_of(route, runs_per_row, index);
        if (is_stray) stray = least_of(stray, i);
        if (run == route->own_run) {
            if (writes && is_gather) set_integer(&links, i, -1);
            continue;
        }
        struct recent *recent = &recents[index % RECENT];
        if (!is_gather || recent->index != index) *recent = (struct recent){index, places[run]++};
        if (!writes) continue;
        set_integer(&grouped, recent->place, index);
        set_integer(&links, is_gather ? i : recent->place, is_gather ? recent->place : i);
    }
    return stray;
}

/* Whole cache lines for each share. */
static int64_t places_length(const struct route_argument *route) {
    return divide_up(route->runs, 8) * 8;
}

static size_t route_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)tiles;
    return (size_t)(threads * places_length(argument)) * sizeof(int64_t);
}

static pld_status route_cpu(const pld_tile *tiles, const void *argument) {
    const struct route_argument *route = argument;
    const int shares = tiles[ROUTE_INDICES].rows > GRAIN ? omp_get_max_threads() : 1;
    const int64_t length = places_length(route);
    int64_t *places = tiles[ROUTE_OPERANDS + TILE_SCRATCH].data, *plan = tiles[ROUTE_PLAN].data;
    memset(places, 0, (size_t)(shares * length) * sizeof *places);
    int64_t stray = INT64_MAX;
#pragma omp parallel for reduction(min : stray) if (shares > 1)
    for (int share = 0; share < shares; share++)
        stray = least_of(stray, pass(tiles, route, share, shares, places + share * length, false));
    if (stray < INT64_MAX && route->is_for_scatter) {
        *(int64_t *)tiles[ROUTE_OPERANDS + TILE_REPORT].data = 1 + route->first_position + stray;
        return PLD_OK;
    }
    for (int64_t run = 0, total = 0; run < route->runs; run++) {
        int64_t *move = &plan[plan_move(route->runs, 0, run)];
        move[MOVE_FROM] = total;
        for (int share = 0; share < shares; share++) {
            const int64_t count = places[share * length + run];
            places[share * length + run] = total;
            total += count;
        }
        move[MOVE_COUNT] = total - move[MOVE_FROM];
    }
#pragma omp parallel for if (shares > 1)
    for (int share = 0; share < shares; share++)
        pass(tiles, route, share, shares, places + share * length, true);
    return PLD_OK;
}

const struct kernel route_kernel = {.name = "route",
                                    .cpu = route_cpu,
                                    .cpu_scratch = route_scratch,
                                    .explain = kernel_explain_index};
