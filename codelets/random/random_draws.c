/* Finds which of the generator's numbers belong to a piece, for every kind of device. */
#include "codelets/random/random.h"

struct draws draws_of(const pld_tile *tiles, const struct random_argument *argument) {
    const pld_tile *out = &tiles[RANDOM_OUT];
    const bool down = argument->columns == 1;
    struct draws draws = {.law = argument->law,
                          .counted_as = argument->counted_as,
                          .seed = (uint64_t)tile_constant(&tiles[RANDOM_SEED]).i64,
                          .stored_seed = tiles[RANDOM_SEED].data,
                          .lines = down ? 1 : out->rows,
                          .width = down ? out->rows : out->columns,
                          .origin = out->first_row * argument->columns + out->first_column,
                          .pitch = argument->columns,
                          .out = walker_of(out, down)};
    if (draws.law == RANDOM_POISSON) draws.mean = walker_of(&tiles[RANDOM_MEAN], down);
    if (draws.width == draws.pitch && walkers_join(&draws.out, 1, draws.width) &&
        walkers_join(&draws.mean, 1, draws.width)) {
        draws.width *= draws.lines;
        draws.lines = 1;
    }
    return draws;
}
