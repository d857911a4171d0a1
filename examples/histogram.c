/* A histogram by a codelet of the program's own. The samples are cut over all devices and ranks;
 * each piece counts into a private copy of the bins, and only those copies move. */
#include <math.h>
#include <pleiad.h>
#include <stdio.h>

enum { SAMPLES = 1000000, BINS = 12 };

PLD_FUNCTION(wave, double, (double, time), { return sin(time); })

struct range {
    double low, high;
};

static pld_status count_samples(const pld_tile *tiles, const void *argument) {
    const struct range *range = argument;
    const pld_tile *samples = &tiles[0], *bins = &tiles[1];
    for (int64_t i = 0; i < samples->rows; i++) {
        const double x = ((const double *)samples->data)[i * samples->row_stride];
        if (isnan(x)) return PLD_E_VALUE;
        const double bin = (x - range->low) / (range->high - range->low) * BINS;
        ((int64_t *)bins->data)[(int64_t)fmin(fmax(bin, 0), BINS - 1) * bins->row_stride]++;
    }
    return PLD_OK;
}

static pld_status count_wave(int64_t counts[BINS], struct range range) {
    pld_use(pld_cpus(0));
    pld_array samples = pld_vector(PLD_F64, SAMPLES), bins = pld_vector(PLD_I64, BINS);
    pld_distribute(samples, &(pld_distribution){.kind = PLD_BLOCK});
    pld_map(samples, &wave, pld_index(0));

    pld_distribute(bins, &(pld_distribution){.kind = PLD_COPY, .combine = PLD_SUM});
    const pld_codelet counter = {.name = "count_samples", .cpu = count_samples};
    const pld_operand operands[] = {{.array = samples, .access = PLD_READ},
                                    {.array = bins, .access = PLD_ACCUMULATE, .whole = true}};
    pld_task(&counter, 2, operands, &range, sizeof range);
    return pld_read(counts, BINS * sizeof *counts, bins);
}

/* The share of its time that a sine spends below a bin. */
static double share_below(int bin, struct range range) {
    const double x = range.low + (range.high - range.low) * bin / BINS;
    return 0.5 + asin(x) / acos(-1);
}

int main(void) {
    const struct range range = {-1, 1};
    int64_t counts[BINS], total = 0;
    bool is_right = pld_init(NULL) == PLD_OK && count_wave(counts, range) == PLD_OK;
    if (!is_right) fprintf(stderr, "%s\n", pld_error());
    for (int i = 0; i < BINS && is_right; i++) {
        const double expected = SAMPLES * (share_below(i + 1, range) - share_below(i, range));
        if (pld_rank() == 0) printf("%7lld, of %7.0f expected\n", (long long)counts[i], expected);
        is_right = fabs((double)counts[i] - expected) < expected / 1000;
        total += counts[i];
    }
    pld_shutdown();
    return !is_right || total != SAMPLES;
}
