#include "cli/data.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* One core's time for one eigenvalue, for each row of the matrix. */
static const double seconds_per_row = 50e-9;
static const double vectors_take_longer = 5;

/* The same for all of a dense matrix's, for each of n^3. */
static const double seconds_if_dense = 0.3e-9;

/* The bands are the columns of an n x 3 matrix. Row i holds the entries (i, i), (i + 1, i) and
 * (i, i + 1). */
enum { DIAGONAL, BELOW, ABOVE, BANDS };

/* The bands are f64 until they are complete, so that repeated entries are added without drift. */
static double *band_at(const contents *bands, int64_t row, int64_t band) {
    return contents_at(bands, row, band);
}

static bool is_two_columns(const contents *matrix) {
    return matrix->columns == 2 && !contents_is_sparse(matrix) && !matrix->declared_symmetric;
}

static bool fail_entry(const request *asked, int64_t row, int64_t column, const char *why) {
    return complain_of_input(asked, "row %" PRId64 ", column %" PRId64 " (from 0) %s", row, column,
                             why);
}

static bool is_ignored(const contents *matrix, int64_t row, int64_t column) {
    return is_two_columns(matrix) && column == 1 && row == matrix->rows - 1;
}

/* Finds the largest magnitude, and whether any entry lies outside the three bands. */
static bool survey(double *largest, bool *is_dense, const contents *matrix, const request *asked) {
    for (int64_t i = 0; i < matrix->count; i++) {
        int64_t row, column;
        double x = real_at(matrix->type, matrix->values, i);
        contents_locate(&row, &column, matrix, i);
        if (x == 0 || is_ignored(matrix, row, column)) continue;
        if (!isfinite(x))
            return fail_entry(asked, row, column, isnan(x) ? "is NaN" : "is infinite");
        *largest = fmax(*largest, fabs(x));
        *is_dense |= !is_two_columns(matrix) && llabs(row - column) > 1;
    }
    return true;
}

/* A matrix that was computed is seldom symmetric to the last bit. */
static bool check_mirror(double above, double below, double slack, int64_t row, int64_t column,
                         const request *asked) {
    return fabs(above - below) <= slack ||
           fail_entry(asked, row, column,
                      "differs from its mirror image, so the matrix is not symmetric");
}

static bool fill_bands(contents *bands, const contents *matrix, double slack,
                       const request *asked) {
    bool two_columns = is_two_columns(matrix);
    memset(bands->values, 0, contents_bytes(bands));
    for (int64_t i = 0; i < matrix->count; i++) {
        int64_t row, column;
        double x = real_at(matrix->type, matrix->values, i);
        contents_locate(&row, &column, matrix, i);
        if (x == 0 || is_ignored(matrix, row, column)) continue;
        if (two_columns)
            *band_at(bands, row, column) += x;
        else if (row >= column)
            *band_at(bands, column, row - column) += x;
        else
            *band_at(bands, row, ABOVE) += x;
    }
    for (int64_t row = 0; row < bands->rows && !two_columns; row++)
        if (!check_mirror(*band_at(bands, row, ABOVE), *band_at(bands, row, BELOW), slack, row,
                          row + 1, asked))
            return false;
    return true;
}

static double entry_of(const contents *dense, int64_t row, int64_t column) {
    return real_at(dense->type, contents_at(dense, row, column), 0);
}

static bool make_dense(contents *matrix, double slack, const request *asked) {
    io_report report = {0};
    if (contents_is_sparse(matrix) && !contents_make_dense(matrix, &report))
        return complain_of_input(asked, "%s", report.message);
    for (int64_t row = 0; row < matrix->rows; row++)
        for (int64_t column = row + 1; column < matrix->rows; column++)
            if (!check_mirror(entry_of(matrix, row, column), entry_of(matrix, column, row), slack,
                              row, column, asked))
                return false;
    return true;
}

/* [a b; b c] is a symmetric matrix, and also a diagonal of a and b beside an off-diagonal of b. */
static bool has_two_readings(const contents *matrix) {
    if (!is_two_columns(matrix) || matrix->rows != 2) return false;
    double above = entry_of(matrix, 0, 1), below = entry_of(matrix, 1, 0),
           last = entry_of(matrix, 1, 1);
    return above == below && last != below && !isnan(last);
}

/* Leaves the bands with no values if the matrix has more, and makes that dense. */
static bool find_bands(contents *bands, contents *matrix, const request *asked) {
    if (matrix->dimensions > 2)
        return complain_of_input(asked, "eig takes a matrix, and this has %d dimensions",
                                 matrix->dimensions);
    bool is_empty_vector = matrix->dimensions == 1 && matrix->rows == 0;
    if (!is_two_columns(matrix) && matrix->rows != matrix->columns && !is_empty_vector)
        return complain_of_input(asked,
                                 "eig takes two columns (diagonal, off-diagonal) or a square "
                                 "matrix, and this has %" PRId64 " row%s and %" PRId64 " column%s",
                                 matrix->rows, plural(matrix->rows), matrix->columns,
                                 plural(matrix->columns));
    if (has_two_readings(matrix))
        return complain_of_input(asked,
                                 "it may be a 2 x 2 matrix, or a diagonal and an off-diagonal; "
                                 "write it as the latter, with nan as the last cell");
    io_report report = {0};
    if (!type_is_real(matrix->type) && !contents_convert(matrix, PLD_F64, &report))
        return complain_of_input(asked, "%s", report.message);
    double largest = 0;
    bool is_dense = false;
    if (!survey(&largest, &is_dense, matrix, asked)) return false;
    const double slack = 16 * (matrix->type == PLD_F32 ? FLT_EPSILON : DBL_EPSILON) * largest;
    if (is_dense) return make_dense(matrix, slack, asked);
    *bands = contents_dense(PLD_F64, 2, matrix->rows, BANDS);
    bands->layout = PLD_COLUMN_MAJOR;
    const bool found = data_allocate(bands, asked) && fill_bands(bands, matrix, slack, asked) &&
                       (contents_convert(bands, matrix->type, &report) ||
                        complain_of_input(asked, "%s", report.message));
    contents_free(matrix);
    return found;
}

/* ---- Solving */

struct spectrum {
    pld_array values, vectors;
};

static struct spectrum new_spectrum(const contents *matrix, int64_t count) {
    return (struct spectrum){pld_vector(matrix->type, count),
                             pld_matrix(matrix->type, matrix->rows, count, PLD_ROW_MAJOR)};
}

static bool write_some(struct spectrum all, index_range range, const request *asked) {
    return data_write_to(asked->vectors, asked,
                         pld_range(all.vectors, 1, range.from, range.to, 1)) &&
           data_write(asked, pld_slice(all.values, range.from, range.to), NULL);
}

static bool count_up_to(int64_t *count, double bound, pld_array diagonal, pld_array off,
                        const request *asked) {
    pld_array out = pld_scalar(PLD_I64);
    pld_tridiag_eigenvalues_between(pld_vector(pld_type_of(off), 0), out, diagonal, off, -INFINITY,
                                    bound, NULL);
    return succeeded(asked, pld_read_int(count, out));
}

static bool solve_bands(const contents *bands, index_range range, const request *asked) {
    int64_t n = bands->rows;
    if (!job_start(asked, (double)n * (double)(range.to - range.from) * seconds_per_row *
                              (asked->vectors ? vectors_take_longer : 1)))
        return false;
    pld_array diagonal = pld_wrap_vector(bands->type, n, contents_at(bands, 0, DIAGONAL));
    pld_array off = pld_wrap_vector(bands->type, n > 0 ? n - 1 : 0, contents_at(bands, 0, BELOW));
    if (asked->between && !(count_up_to(&range.from, asked->low, diagonal, off, asked) &&
                            count_up_to(&range.to, asked->high, diagonal, off, asked)))
        return false;

    const struct spectrum found = new_spectrum(bands, range.to - range.from);
    pld_future solved = pld_all(0, NULL);
    pld_eigen_options options = {.first = range.from, .tolerance = asked->tolerance};
    if (asked->vectors)
        solved = pld_tridiag_eigenvectors(found.values, found.vectors, diagonal, off, &options);
    else if (!asked->between)
        solved = pld_tridiag_eigenvalues(found.values, diagonal, off, &options);
    options.first = 0;
    if (!job_wait(asked, solved, "finding eigenvalues")) return false;

    /* This one keeps the values within the bounds, however they are rounded. */
    if (asked->between)
        solved = pld_tridiag_eigenvalues_between(found.values, pld_scalar(PLD_I64), diagonal, off,
                                                 asked->low, asked->high, &options);
    return job_wait(asked, solved, "finding eigenvalues") &&
           write_some(found, (index_range){.to = range.to - range.from}, asked);
}

static bool count_among(int64_t *count, double bound, pld_array values, const request *asked) {
    pld_array wide = pld_like_as(values, PLD_F64), flags = pld_like_as(values, PLD_I64),
              out = pld_scalar(PLD_I64);
    pld_copy(wide, values);
    pld_less_equal(flags, wide, pld_real(bound));
    pld_reduce(out, PLD_SUM, PLD_ALL, flags);
    return succeeded(asked, pld_read_int(count, out));
}

/* A few eigenvalues take as long as all. */
static bool solve_dense(const input *in, index_range range, const request *asked) {
    if (!job_start(asked, pow((double)in->data.rows, 3) * seconds_if_dense)) return false;
    const struct spectrum all = new_spectrum(&in->data, in->data.rows);
    const pld_array a = data_array(in);
    return job_wait(asked,
                    asked->vectors ? pld_eigenvectors(all.values, all.vectors, a, PLD_LOWER, NULL)
                                   : pld_eigenvalues(all.values, a, PLD_LOWER, NULL),
                    "finding eigenvalues") &&
           (!asked->between || (count_among(&range.from, asked->low, all.values, asked) &&
                                count_among(&range.to, asked->high, all.values, asked))) &&
           write_some(all, range, asked);
}

bool run_eig(const request *asked) {
    input in;
    contents bands = {0};
    index_range range;
    /* Any one eigenvalue takes the whole matrix. */
    bool found =
        data_read(&in, asked, true) && find_bands(&bands, &in.data, asked) &&
        data_settle_range(&range, asked, bands.values ? bands.rows : in.data.rows, "eigenvalues");
    bool done = job_stop(found && (bands.values ? solve_bands(&bands, range, asked)
                                                : solve_dense(&in, range, asked)));
    contents_free(&bands), contents_free(&in.data);
    return done;
}
