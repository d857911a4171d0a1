/* The fastest of many cars that keep to a speed limit: filter, rank, and fetch the winners' rows.
 */
#include <pleiad.h>
#include <stdio.h>

enum { CARS = 100000, TOP = 5 };
enum { SPEED, WEIGHT, PRICE, FIELDS };

#define LIMIT 0.75

PLD_FUNCTION(at_most, int32_t, (double, x, double, limit), { return x <= limit; })

static pld_status find_fastest(double best[TOP][FIELDS], pld_array cars) {
    pld_array keep = pld_vector(PLD_I32, CARS), ids = pld_vector(PLD_I64, CARS);
    pld_array count = pld_scalar(PLD_I64), speeds = pld_column(cars, SPEED);
    pld_map(keep, &at_most, speeds, pld_real(LIMIT));
    pld_compact(ids, count, pld_index(0), keep);

    int64_t n;
    const pld_status status = pld_read_int(&n, count); /* a view's bounds pass through the caller */
    if (status != PLD_OK) return status;

    pld_array keys = pld_vector(PLD_F64, n), top = pld_matrix(PLD_F64, TOP, FIELDS, PLD_ROW_MAJOR);
    pld_gather(keys, speeds, pld_slice(ids, 0, n));
    pld_sort_pairs(keys, pld_slice(ids, 0, n), PLD_DESCENDING);
    pld_gather(top, cars, pld_slice(ids, 0, TOP));
    return pld_read(best, TOP * sizeof *best, top);
}

/* Whether exactly `place` cars within the limit are faster, and one has all of this row. */
static bool has_place(const double *row, int place, double cars[CARS][FIELDS]) {
    int faster = 0, same = 0;
    for (int i = 0; i < CARS; i++) {
        const double *car = cars[i];
        faster += car[SPEED] > row[SPEED] && car[SPEED] <= LIMIT;
        same += car[SPEED] == row[SPEED] && car[WEIGHT] == row[WEIGHT] && car[PRICE] == row[PRICE];
    }
    return faster == place && same == 1 && row[SPEED] <= LIMIT;
}

int main(void) {
    static double all[CARS][FIELDS];
    double best[TOP][FIELDS];
    bool is_right = pld_init(NULL) == PLD_OK;
    if (is_right) {
        pld_array cars = pld_matrix(PLD_F64, CARS, FIELDS, PLD_ROW_MAJOR);
        pld_random_uniform(cars, 1);
        is_right = find_fastest(best, cars) == PLD_OK && pld_read(all, sizeof all, cars) == PLD_OK;
    }
    if (!is_right) fprintf(stderr, "%s\n", pld_error());
    for (int i = 0; i < TOP && is_right; i++) {
        if (pld_rank() == 0) printf("%f %f %f\n", best[i][SPEED], best[i][WEIGHT], best[i][PRICE]);
        is_right = has_place(best[i], i, all);
    }
    pld_shutdown();
    return !is_right;
}
