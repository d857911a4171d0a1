/* The steps of doc/tutorial.md, each with a check of its result. It writes in a temporary folder.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT: for mkdtemp under -std=c11 */
#endif
#include <math.h>
#include <pleiad.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STATIONS = 3, DAYS = 4, HOURS = 52 * 7 * 24 };

static const double readings[STATIONS][DAYS] = {{11, 13, 12, 16}, {20, 18, 25, 21}, {5, 4, 8, 3}};
static bool failed;

static void expect(const char *what, pld_array scalar, double wanted) {
    double value;
    if (pld_read_real(&value, scalar) != PLD_OK) {
        fprintf(stderr, "%s\n", pld_error());
        value = NAN;
    }
    printf("%s: %g\n", what, value);
    failed |= !(fabs(value - wanted) < 1e-9);
}

static pld_array anomalies(void) {
    pld_array m = pld_matrix(PLD_F64, STATIONS, DAYS, PLD_ROW_MAJOR);
    pld_array row_means = pld_vector(PLD_F64, STATIONS);
    pld_write(m, readings, sizeof readings);

    pld_reduce(row_means, PLD_SUM, PLD_EACH_ROW, m);
    pld_divide(row_means, row_means, pld_int(DAYS));
    pld_subtract(m, m, pld_as_column(row_means));
    pld_free(row_means);

    double last_day[STATIONS];
    if (pld_read(last_day, sizeof last_day, pld_column(m, DAYS - 1)) == PLD_OK)
        printf("on the last day, station 0 was %+g from its mean\n", last_day[0]);
    expect("an anomaly", pld_at(pld_row(m, 1), 2), 4);
    return m;
}

static void views(pld_array y) {
    pld_array x = pld_vector(PLD_F64, 30);
    pld_copy(x, pld_index(0));                   /* 0, 1, 2, ... */
    pld_copy(pld_slice(x, 10, 20), pld_real(0)); /* fill a range */
    pld_add(x, x, pld_at(y, 3));                 /* add one element of another array */
    expect("a filled element", pld_at(x, 15), 3);
    pld_free(x);
}

static void failures(void) {
    pld_array a = pld_vector(PLD_F64, 10), b = pld_vector(PLD_F64, 12), sum = pld_scalar(PLD_F64);
    pld_add(a, a, b); /* the lengths differ */
    pld_future summed = pld_reduce(sum, PLD_SUM, PLD_ALL, a);
    if (pld_wait(summed) != PLD_OK) printf("%s\n", pld_error());
    pld_recover(a); /* its values are as before */
    failed |= pld_wait(summed) != PLD_E_ARGUMENT;
    expect("a recovered element", pld_at(a, 0), 0);
}

PLD_FUNCTION(excess, double, (double, x, double, limit), { return fmax(fabs(x) - limit, 0); })

static void functions(pld_array m) {
    pld_array total = pld_scalar(PLD_F64);
    pld_map_reduce(total, PLD_SUM, PLD_ALL, &excess, m, pld_real(2));
    expect("the excess over 2", total, 5);
    pld_free(total);
}

static pld_status smooth(const pld_tile *tiles, const void *argument) {
    const double memory = *(const double *)argument;
    const int64_t step = tiles[0].row_stride;
    double *x = tiles[0].data;
    for (int64_t i = 1; i < tiles[0].rows; i++)
        x[i * step] = memory * x[(i - 1) * step] + (1 - memory) * x[i * step];
    return PLD_OK;
}

static void tasks(pld_array m) {
    const pld_codelet smoother = {.name = "smooth", .cpu = smooth};
    const double memory = 0.5;
    for (int station = 0; station < STATIONS; station++) {
        const pld_operand row = {pld_row(m, station), PLD_READ_WRITE, .whole = true};
        pld_task(&smoother, 1, &row, &memory, sizeof memory);
    }
    expect("a smoothed anomaly", pld_at(pld_row(m, 1), 2), 1);
}

static void fitting(pld_array m) {
    pld_array a = pld_matrix(PLD_F64, DAYS, 2, PLD_COLUMN_MAJOR), line = pld_vector(PLD_F64, 2);
    pld_copy(pld_column(a, 0), pld_real(1));
    pld_copy(pld_column(a, 1), pld_index(0));
    pld_solve(line, a, pld_row(m, 0));
    expect("the rise in a day", pld_at(line, 1), 1.4);
}

/* A year of readings that rise and fall once a day. */
static void cycles(void) {
    pld_array hourly = pld_vector(PLD_F64, HOURS);
    pld_multiply(hourly, pld_index(0), pld_real(2 * acos(-1) / 24));
    pld_sin(hourly, hourly);

    pld_array year = pld_reshaped(hourly, 3, (int64_t[]){52, 7, 24});
    pld_array by_hour = pld_vector(PLD_F64, 24);
    pld_reduce_along(by_hour, PLD_MAX, PLD_AXIS(0) | PLD_AXIS(1), year);
    expect("the highest reading at 6:00", pld_at(by_hour, 6), 1);

    pld_array spectrum = pld_vector(PLD_C128, HOURS / 2 + 1);
    pld_array strength = pld_like_as(spectrum, PLD_F64), peak = pld_scalar(PLD_I64);
    pld_fft(spectrum, PLD_FORWARD, PLD_AXIS(0), hourly);
    pld_abs(strength, spectrum);
    pld_argmax(peak, PLD_ALL, strength);
    expect("cycles in the year", peak, 364);
}

static void own_memory(void) {
    double values[] = {9, 2, 7, 4, 5};
    const int64_t n = sizeof values / sizeof *values;
    pld_array x = pld_wrap_vector(PLD_F64, n, values);
    pld_sort(x, PLD_ASCENDING);
    if (pld_acquire(x, PLD_READ) == PLD_OK) {
        printf("the median is %g\n", values[n / 2]);
        pld_release(x);
    }
    pld_wait(pld_free(x));
    failed |= values[n / 2] != 5;
}

static void devices(void) {
    pld_array bins = pld_vector(PLD_I64, 100000), counts = pld_vector(PLD_I64, 10);
    pld_distribute(bins, &(pld_distribution){.kind = PLD_BLOCK});
    pld_divide(bins, pld_index(0), pld_int(10000));
    pld_distribute(counts, &(pld_distribution){.kind = PLD_COPY, .combine = PLD_SUM});
    pld_scatter(counts, PLD_SUM, bins, pld_int(1));

    pld_place usual = pld_use(pld_cpus(1));
    pld_scal(counts, pld_int(2));
    pld_use(usual);
    expect("twice a bin's count", pld_at(counts, 9), 20000);
    pld_free(bins);
    pld_free(counts);
}

/* The power method. The matrix is all ones, so its greatest eigenvalue is its order. */
static void loops(void) {
    pld_array a = pld_matrix(PLD_F64, 50, 50, PLD_ROW_MAJOR), x = pld_vector(PLD_F64, 50);
    pld_array y = pld_like(x), norm = pld_scalar(PLD_F64);
    pld_copy(a, pld_real(1));
    pld_copy(x, pld_index(0));

    pld_graph *step;
    pld_record_begin();
    pld_gemv(y, pld_real(1), a, x, pld_real(0));
    pld_nrm2(norm, y);
    pld_divide(x, y, norm);
    if (pld_record_end(&step) == PLD_OK)
        for (int i = 0; i < 100; i++) pld_replay(step);
    pld_graph_free(step);
    expect("the greatest eigenvalue", norm, 50);
}

static void files(void) {
    char folder[] = "/tmp/pleiad-tutorial-XXXXXX";
    FILE *table = mkdtemp(folder) && chdir(folder) == 0 ? fopen("planets.csv", "w") : NULL;
    if (!table) {
        perror(folder);
        failed = true;
        return;
    }
    fputs("name,mass\nVenus,0.815\nEarth,1\nMars,0.107\n", table);
    fclose(table);

    pld_array mass = pld_load("planets.csv", &(pld_load_options){.column = "mass"});
    pld_sort(mass, PLD_DESCENDING);
    if (pld_wait(pld_save("heaviest.npy", mass)) != PLD_OK) fprintf(stderr, "%s\n", pld_error());

    expect("the greatest mass", pld_at(pld_load("heaviest.npy", NULL), 0), 1);
    remove("planets.csv");
    remove("heaviest.npy");
    remove(folder);
}

int main(void) {
    if (pld_init(NULL) != PLD_OK) {
        fprintf(stderr, "%s\n", pld_error());
        return 1;
    }
    pld_array m = anomalies();
    views(pld_row(m, 0));
    failures();
    functions(m);
    fitting(m);
    cycles();
    tasks(m);
    own_memory();
    devices();
    loops();
    files();
    return pld_shutdown() != PLD_OK || failed;
}
