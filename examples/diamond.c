/* Four tasks in a diamond: one samples a curve, two integrate it side by side by different rules,
 * and the last makes Simpson's rule of their results. The arrays alone order the tasks; the futures
 * say when they are over. */
#include <math.h>
#include <pleiad.h>
#include <stdio.h>

enum { PANELS = 1000, POINTS = 2 * PANELS + 1 };

static double *at(const pld_tile *tile, int64_t i) {
    return (double *)tile->data + i * tile->row_stride;
}

/* 4 / (1 + x^2) from 0 to 1, whose integral is pi. */
static pld_status sample(const pld_tile *tiles, const void *argument) {
    (void)argument;
    for (int64_t i = 0; i < tiles->rows; i++)
        *at(tiles, i) = 4 / (1 + pow((double)(tiles->first_row + i) / (POINTS - 1), 2));
    return PLD_OK;
}

/* The argument weighs each panel's start, middle and end. */
static pld_status integrate(const pld_tile *tiles, const void *argument) {
    const double *weights = argument;
    double sum = 0;
    for (int64_t panel = 0; panel < PANELS; panel++)
        for (int k = 0; k < 3; k++) sum += weights[k] * *at(&tiles[1], 2 * panel + k);
    *at(&tiles[0], 0) = sum / PANELS;
    return PLD_OK;
}

static pld_status blend(const pld_tile *tiles, const void *argument) {
    (void)argument;
    *at(&tiles[0], 0) = (*at(&tiles[1], 0) + 2 * *at(&tiles[2], 0)) / 3;
    return PLD_OK;
}

static pld_operand whole(pld_array array, pld_access access) {
    return (pld_operand){.array = array, .access = access, .whole = true};
}

static pld_status announce(pld_status status, void *text) {
    if (status == PLD_OK && pld_rank() == 0) puts(text);
    return status;
}

static pld_status estimate_pi(double *pi) {
    const pld_codelet top = {"sample", .cpu = sample}, side = {"integrate", .cpu = integrate},
                      bottom = {"blend", .cpu = blend};
    const double rules[2][3] = {{0.5, 0, 0.5}, {0, 1, 0}}; /* trapezoids, midpoints */
    pld_array curve = pld_vector(PLD_F64, POINTS), result = pld_scalar(PLD_F64);
    pld_array areas[] = {pld_scalar(PLD_F64), pld_scalar(PLD_F64)};

    pld_task(&top, 1, &(pld_operand){.array = curve, .access = PLD_WRITE}, NULL, 0);
    pld_future sides[2];
    for (int i = 0; i < 2; i++) {
        const pld_operand operands[] = {whole(areas[i], PLD_WRITE), whole(curve, PLD_READ)};
        sides[i] = pld_task(&side, 2, operands, rules[i], sizeof rules[i]);
    }
    const pld_operand operands[] = {whole(result, PLD_WRITE), whole(areas[0], PLD_READ),
                                    whole(areas[1], PLD_READ)};
    const pld_future ends[] = {pld_then(pld_all(2, sides), announce, "both sides are done"),
                               pld_task(&bottom, 3, operands, NULL, 0)};
    const pld_status status = pld_wait(pld_all(2, ends));
    return status != PLD_OK ? status : pld_read_real(pi, result);
}

int main(void) {
    double pi = 0;
    if (pld_init(NULL) != PLD_OK || estimate_pi(&pi) != PLD_OK)
        fprintf(stderr, "%s\n", pld_error());
    else if (pld_rank() == 0)
        printf("pi is %.12f\n", pi);
    pld_shutdown();
    return !(fabs(pi - acos(-1)) < 1e-12);
}
