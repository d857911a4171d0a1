#include "task/window/layout.h"

#include "device/gpu.h"

enum { ALIGNMENT = 256, MOST_HOLES = 64, UNITS_FOR_A_LANE = 2 };
#define BRISK_SECONDS 100e-6 /* for a unit, on average */

/* ---- Lanes. Units that share a tile which the bundle changes are one family, and have one lane.
 */

static int parents[WINDOW_MOST_TASKS];

static int family_of(int unit) {
    while (parents[unit] != unit) unit = parents[unit] = parents[parents[unit]];
    return unit;
}

static void choose_lanes(struct bundle *bundle, int lane_count) {
    int number = -1, next_lane = 0;
    for (const struct task *task = bundle->first; task; task = task->next) {
        if (task->unit_length) number++, parents[number] = number;
        EACH_USE(use, task) {
            struct tile_round *round = &use->tile->windowed.round;
            if (round->last_change < 0) continue;
            if (round->latest < 0) round->latest = number;
            const int a = family_of(round->latest), b = family_of(number);
            parents[most_of(a, b)] = (int)least_of(a, b);
        }
    }
    static int lanes[WINDOW_MOST_TASKS];
    number = -1;
    for (struct task *task = bundle->first; task; task = task->next) {
        number += task->unit_length > 0;
        if (task->unit_length && family_of(number) == number)
            lanes[number] = next_lane++ % lane_count;
        task->lane = lanes[family_of(number)];
    }
}

/* ---- The arena. What a lane has finished with, only that lane takes again. */

struct arena {
    int64_t bytes;
    int hole_count;
    struct hole {
        int64_t at, bytes;
        int lane;
    } holes[MOST_HOLES];
};

static int64_t take(struct arena *arena, int64_t bytes, int lane) {
    for (struct hole *hole = arena->holes; hole < arena->holes + arena->hole_count; hole++) {
        if (hole->lane != lane || hole->bytes != bytes) continue;
        const int64_t at = hole->at;
        *hole = arena->holes[--arena->hole_count];
        return at;
    }
    const int64_t at = divide_up(arena->bytes, ALIGNMENT) * ALIGNMENT;
    arena->bytes = at + bytes;
    return at;
}

static void give(struct arena *arena, struct hole hole) {
    if (arena->hole_count < MOST_HOLES) arena->holes[arena->hole_count++] = hole;
}

static void place_unit(struct arena *arena, struct task *first, int number) {
    const struct task *end = unit_after(first);
    const int64_t bytes = first->unit_scratch_bytes;
    const int64_t at = bytes ? take(arena, bytes, first->lane) : -1;
    for (struct task *task = first; task != end; task = task->next) {
        task->scratch_at = at;
        EACH_USE(use, task) {
            struct tile_in_window *state = &use->tile->windowed;
            if (state->is_local && state->arena_at < 0)
                state->arena_at = take(arena, use->tile->bytes, first->lane);
        }
    }
    if (bytes) give(arena, (struct hole){at, bytes, first->lane});
    for (const struct task *task = first; task != end; task = task->next) EACH_USE(use, task) {
            struct tile_in_window *state = &use->tile->windowed;
            if (!state->is_local || state->round.last_use != number) continue;
            give(arena, (struct hole){state->arena_at, use->tile->bytes, first->lane});
            state->round.last_use = -1;
        }
}

void bundle_lay_out(struct bundle *bundle, uint64_t round_number) {
    const bool on_gpu = bundle->first->device->info.is_gpu;
    int count = 0;
    bool has_arena = bundle->locals != NULL;
    for (struct task *task = bundle->first; task; task = task->next) {
        count += task->unit_length > 0;
        has_arena |= task->unit_scratch_bytes > 0;
        task->scratch_at = -1;
    }
    bundle->unit_count = count;
    bundle->is_brisk = bundle->seconds < count * BRISK_SECONDS;
    const int lane_count =
        on_gpu && bundle->is_brisk ? (int)least_of(GPU_LANES, count / UNITS_FOR_A_LANE) : 1;
    if (lane_count <= 1 && !has_arena) return;

    int number = -1;
    for (const struct task *task = bundle->first; task; task = task->next) {
        number += task->unit_length > 0;
        EACH_USE(use, task) {
            struct tile_round *round = tile_round(use->tile, round_number);
            round->last_use = number;
            if (use->changes) round->last_change = number;
        }
    }
    if (lane_count > 1) choose_lanes(bundle, lane_count);
    struct arena arena;
    arena.bytes = arena.hole_count = number = 0;
    for (struct tile *tile = bundle->locals; tile; tile = tile->windowed.next)
        tile->windowed.arena_at = -1;
    for (struct task *unit = bundle->first; unit; unit = unit_after(unit))
        place_unit(&arena, unit, number++);
    bundle->arena_bytes = arena.bytes;
}
