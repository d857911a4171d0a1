/* Closes an adaptive-optics loop. One frame is recorded, and replayed with new noise each time. It
 * checks that the mirror takes out most of the turbulence, and that the camera counts as it should.
 *
 *   closed_loop [LENSLETS_ALONG_A_SIDE FRAMES] */
#include "closed_loop.h"

#include <stdio.h>
#include <stdlib.h>

struct outcome {
    double before, after; /* the wavefront's error */
    double photons[2];    /* in the last two frames */
};

static pld_status run(struct outcome *outcome, int64_t grid, long frames) {
    const struct telescope telescope = telescope_new(grid);
    const pld_array photons = pld_scalar(PLD_F64);
    pld_graph *frame = NULL;
    pld_status status = pld_record_begin();
    if (status != PLD_OK) return status;
    telescope_frame(&telescope);
    status = pld_record_end(&frame);
    for (long left = frames - 1; left >= 0 && status == PLD_OK; left--) {
        pld_replay(frame);
        if (left >= 2) continue;
        pld_reduce(photons, PLD_SUM, PLD_ALL, telescope.counts);
        status = pld_read_real(&outcome->photons[left], photons);
    }
    pld_graph_free(frame);
    if (status == PLD_OK) status = telescope_error(&outcome->before, telescope.screen);
    return status == PLD_OK ? telescope_error(&outcome->after, telescope.residual) : status;
}

int main(int count, char **arguments) {
    const long grid = count == 3 ? strtol(arguments[1], NULL, 10) : 16,
               frames = count == 3 ? strtol(arguments[2], NULL, 10) : 15;
    if ((count != 1 && count != 3) || grid < 16 || grid > 256 || frames < 10) {
        fputs("usage: closed_loop [LENSLETS_ALONG_A_SIDE FRAMES], from 16 to 256 and from 10 on\n",
              stderr);
        return 2;
    }
    struct outcome outcome = {0};
    if (pld_init(NULL) != PLD_OK || run(&outcome, grid, frames) != PLD_OK)
        fprintf(stderr, "%s\n", pld_error());
    else if (pld_rank() == 0)
        printf("%ld spots: the error fell from %.2f to %.2f radians; %.0f and %.0f photons in the "
               "last frames\n",
               grid * grid, outcome.before, outcome.after, outcome.photons[1], outcome.photons[0]);
    pld_shutdown();
    const double expected = PHOTONS * (double)(grid * grid);
    return !(outcome.after < outcome.before / 3 &&
             fabs(outcome.photons[0] - expected) < 6 * sqrt(expected) &&
             outcome.photons[0] != outcome.photons[1]);
}
