/* Decodes a signal through a table, fills its gaps, and compares all pairs of samples. */
#include <math.h>
#include <pleiad.h>
#include <stdio.h>

#define MISSING (-1)

PLD_FUNCTION(decibels, float, (int32_t, level, float, step),
             { return powf(10, level * step / 20); })
PLD_FUNCTION(decode, float, (int32_t, code, const float *, table),
             { return code == MISSING ? NAN : table[code]; })
PLD_FUNCTION(distance, float, (float, a, float, b), { return fabsf(a - b); })
PLD_REDUCER(last_good, float, NAN, (earlier, later), { return isnan(later) ? earlier : later; })

enum { LEVELS = 4, SAMPLES = 6 };

int main(void) {
    const int32_t received[SAMPLES] = {1, MISSING, MISSING, 3, 0, MISSING};
    const float wanted[SAMPLES] = {10, 10, 10, 1000, 1, 1};
    if (pld_init(NULL) != PLD_OK) {
        fprintf(stderr, "%s\n", pld_error());
        return 1;
    }
    pld_array table = pld_vector(PLD_F32, LEVELS), codes = pld_vector(PLD_I32, SAMPLES);
    pld_array signal = pld_vector(PLD_F32, SAMPLES);
    pld_array pairs = pld_matrix(PLD_F32, SAMPLES, SAMPLES, PLD_ROW_MAJOR);
    pld_write(codes, received, sizeof received);

    pld_map(table, &decibels, pld_index(0), pld_real(20));    /* generates */
    pld_map(signal, &decode, codes, table);                   /* looks up */
    pld_scan(signal, &last_good, PLD_INCLUSIVE, signal);      /* fills the gaps */
    pld_map(pairs, &distance, pld_as_column(signal), signal); /* all pairs */

    float got[SAMPLES][SAMPLES];
    const pld_status status = pld_read(got, sizeof got, pairs);
    int wrong = 0;
    for (int i = 0; i < SAMPLES && status == PLD_OK; i++)
        for (int j = 0; j < SAMPLES; j++)
            wrong += !(fabsf(got[i][j] - fabsf(wanted[i] - wanted[j])) < 0.01F);
    puts(status != PLD_OK ? pld_error() : wrong ? "wrong distances" : "ok");
    pld_shutdown();
    return status != PLD_OK || wrong;
}
