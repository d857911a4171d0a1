/* solve and svd. */
#include "cli/data.h"

#include <inttypes.h>

#define SECONDS_FOR_A_MULTIPLICATION 1e-10 /* on one core */

static bool read_matrix(input *in, const request *asked) {
    request whole = *asked;
    whole.reading.is_whole = true;
    if (!data_read(in, &whole, false)) return false;
    const char *name = asked->command == SVD ? "svd" : "solve";
    if (in->data.dimensions > 2)
        return complain_of_input(asked, "%s takes a matrix, and this has %d dimensions", name,
                                 in->data.dimensions);
    return !type_is_complex(in->data.type) ||
           complain_of_input(asked, "%s takes real numbers, and these are complex", name);
}

static double core_seconds(const contents *a, double rounds) {
    const double rows = (double)a->rows, columns = (double)a->columns;
    return rounds * rows * columns * (rows < columns ? rows : columns) *
           SECONDS_FOR_A_MULTIPLICATION;
}

/* A vector is a column. */
static pld_array as_matrix(const input *in, pld_type type) {
    pld_array given = data_array(in);
    if (pld_dimensions(given) == 1) given = pld_as_column(given);
    if (pld_type_of(given) == type) return given;
    const pld_array converted = pld_matrix(type, in->data.rows, in->data.columns, in->data.layout);
    pld_copy(converted, given);
    return converted;
}

static bool solve(const input *a, const input *b, const request *asked) {
    const int64_t rows = a->data.rows, columns = a->data.columns;
    if (b->data.rows != rows)
        return complain_of_input(asked, "it has %" PRId64 " row%s, but %s has %" PRId64, rows,
                                 plural(rows), asked->sides ? asked->sides : "standard input",
                                 b->data.rows);
    if (columns > rows)
        return complain_of_input(asked,
                                 "it has %" PRId64 " columns but %" PRId64
                                 " row%s, so there are more unknowns than equations",
                                 columns, rows, plural(rows));
    if (!job_start(asked, core_seconds(&a->data, 0.5))) return false;
    const pld_type type = a->data.type == PLD_F32 && b->data.type == PLD_F32 ? PLD_F32 : PLD_F64;
    const pld_array x = pld_matrix(type, columns, b->data.columns, PLD_ROW_MAJOR);
    const pld_array matrix = as_matrix(a, type), sides = as_matrix(b, type);
    return job_wait(asked, pld_solve(x, matrix, sides), "solving") &&
           data_write(asked, b->data.dimensions < 2 ? pld_column(x, 0) : x, NULL);
}

bool run_solve(const request *asked) {
    request of_sides = *asked;
    of_sides.input = asked->sides;
    input a, b = {0};
    const bool done = job_stop(job_agree(read_matrix(&a, asked)) &&
                               job_agree(read_matrix(&b, &of_sides)) && solve(&a, &b, asked));
    contents_free(&a.data), contents_free(&b.data);
    return done;
}

static bool decompose(const input *in, const request *asked) {
    const int64_t rows = in->data.rows, columns = in->data.columns,
                  least = rows < columns ? rows : columns;
    if (!job_start(asked, core_seconds(&in->data, 10))) return false;
    const pld_type type = in->data.type == PLD_F32 ? PLD_F32 : PLD_F64;
    const pld_array a = as_matrix(in, type), values = pld_vector(type, least);
    const pld_array u = pld_matrix(type, rows, least, PLD_ROW_MAJOR),
                    vt = pld_matrix(type, least, columns, PLD_ROW_MAJOR);
    return job_wait(asked,
                    asked->vectors || asked->vt ? pld_svd(u, values, vt, a)
                                                : pld_singular_values(values, a),
                    "decomposing") &&
           data_write_to(asked->vectors, asked, u) && data_write_to(asked->vt, asked, vt) &&
           data_write(asked, values, NULL);
}

bool run_svd(const request *asked) {
    input in;
    const bool done = job_stop(read_matrix(&in, asked) && decompose(&in, asked));
    contents_free(&in.data);
    return done;
}
