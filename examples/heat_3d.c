/* The heat equation in a periodic box, which is cut over all devices and ranks. One plane crosses
 * each cut in a step. A checkpoint is a .npy file, so a run can go on with any number of ranks:
 *
 *   PLEIAD_CLUSTER=1 mpirun -np 3 heat_3d 0 20 FOLDER
 *   PLEIAD_CLUSTER=1 mpirun -np 2 heat_3d 20 50 FOLDER
 *
 * With no arguments it takes 50 steps, and saves nothing. */
#include <pleiad.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.14159265358979323846
#define RATE 0.15

/* Macros, since a GPU compiles the text of a function, and would not know an enum. */
#define DEEP 48
#define TALL 40
#define WIDE 32

PLD_FUNCTION(diffuse, double, (pld_near_f64, u), {
    const double around = PLD_AT(u, -1, 0, 0) + PLD_AT(u, 1, 0, 0) + PLD_AT(u, 0, -1, 0) +
                          PLD_AT(u, 0, 1, 0) + PLD_AT(u, 0, 0, -1) + PLD_AT(u, 0, 0, 1);
    return PLD_AT(u, 0, 0, 0) + RATE * (around - 6 * PLD_AT(u, 0, 0, 0));
})

/* A step leaves a plane wave as it is, but for its amplitude. */
PLD_FUNCTION(wave, double, (double, i, double, j, double, k, double, amplitude),
             { return amplitude * sin(2 * PI * (i / DEEP + j / TALL + k / WIDE)); })

static void fill_exactly(pld_array box, long step) {
    const double decay =
        1 + 2 * RATE * (cos(2 * PI / DEEP) + cos(2 * PI / TALL) + cos(2 * PI / WIDE) - 3);
    pld_map(box, &wave, pld_index(0), pld_index(1), pld_index(2),
            pld_real(pow(decay, (double)step)));
}

static const char *checkpoint(const char *folder, long step) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/heat-%ld.npy", folder, step);
    return path;
}

static pld_status run(double *error, long from, long to, const char *folder) {
    pld_array now = from ? pld_load(checkpoint(folder, from), NULL)
                         : pld_tensor(PLD_F64, 3, (int64_t[]){DEEP, TALL, WIDE}, PLD_ROW_MAJOR);
    pld_distribute(now, &(pld_distribution){.kind = PLD_OVERLAP, .radius = 1});
    if (!from) fill_exactly(now, 0);
    pld_array next = pld_like(now);
    for (long step = from; step < to; step++) {
        const pld_array before = now;
        pld_stencil(next, &diffuse, &(pld_window){.radius = 1, .edge = PLD_CYCLIC}, now);
        now = next, next = before;
    }
    const pld_status saved = folder ? pld_wait(pld_save(checkpoint(folder, to), now)) : PLD_OK;
    if (saved != PLD_OK) return saved;

    const pld_array greatest = pld_scalar(PLD_F64);
    fill_exactly(next, to);
    pld_subtract(next, next, now);
    pld_abs(next, next);
    pld_reduce(greatest, PLD_MAX, PLD_ALL, next);
    return pld_read_real(error, greatest);
}

int main(int count, char **arguments) {
    const long from = count == 4 ? strtol(arguments[1], NULL, 10) : 0,
               to = count == 4 ? strtol(arguments[2], NULL, 10) : 50;
    if ((count != 1 && count != 4) || from < 0 || to < from) {
        fputs("usage: heat_3d [FROM_STEP TO_STEP FOLDER]\n", stderr);
        return 2;
    }
    double error = INFINITY;
    if (pld_init(NULL) != PLD_OK ||
        run(&error, from, to, count == 4 ? arguments[3] : NULL) != PLD_OK)
        fprintf(stderr, "%s\n", pld_error());
    else if (pld_rank() == 0)
        printf("steps %ld to %ld on %d rank(s): within %.1e of the exact solution\n", from, to,
               pld_rank_count(), error);
    pld_shutdown();
    return !(error < 1e-12);
}
