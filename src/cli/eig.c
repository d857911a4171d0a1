#include "cli/data.h"

#include <inttypes.h>
#include <math.h>

/* One core's time for one eigenvalue, for each row of the matrix. */
static const double seconds_per_row = 50e-9;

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

static bool fill_bands(contents *bands, const contents *matrix, const request *asked) {
    bool two_columns = is_two_columns(matrix);
    memset(bands->values, 0, contents_bytes(bands));
    for (int64_t i = 0; i < matrix->count; i++) {
        int64_t row, column;
        double x = real_at(matrix->type, matrix->values, i);
        contents_locate(&row, &column, matrix, i);
        if (x == 0 || (two_columns && column == 1 && row == matrix->rows - 1)) continue;
        if (!isfinite(x))
            return fail_entry(asked, row, column, isnan(x) ? "is NaN" : "is infinite");
        if (two_columns)
            *band_at(bands, row, column) += x;
        else if (row == column || row == column + 1)
            *band_at(bands, column, row - column) += x;
        else if (column == row + 1)
            *band_at(bands, row, ABOVE) += x;
        else
            return fail_entry(asked, row, column, "is not zero, so the matrix is not tridiagonal");
    }
    for (int64_t row = 0; row < bands->rows && !two_columns; row++)
        if (*band_at(bands, row, BELOW) != *band_at(bands, row, ABOVE))
            return fail_entry(asked, row, row + 1,
                              "differs from its mirror image, so the matrix is not symmetric");
    return true;
}

/* [a b; b c] is a symmetric matrix, and also a diagonal of a and b beside an off-diagonal of b. */
static bool has_two_readings(const contents *matrix) {
    if (!is_two_columns(matrix) || matrix->rows != 2) return false;
    double above = real_at(matrix->type, contents_at(matrix, 0, 1), 0);
    double below = real_at(matrix->type, contents_at(matrix, 1, 0), 0);
    double last = real_at(matrix->type, contents_at(matrix, 1, 1), 0);
    return above == below && last != below && !isnan(last);
}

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
    *bands = contents_dense(PLD_F64, 2, matrix->rows, BANDS);
    bands->layout = PLD_COLUMN_MAJOR;
    return data_allocate(bands, asked) && fill_bands(bands, matrix, asked) &&
           (contents_convert(bands, matrix->type, &report) ||
            complain_of_input(asked, "%s", report.message));
}

static bool solve(const contents *bands, const request *asked) {
    int64_t n = bands->rows;
    index_range range;
    if (!data_settle_range(&range, asked, n, "eigenvalues")) return false;
    int64_t found = range.to - range.from;
    if (!job_start(asked, (double)n * (double)found * seconds_per_row)) return false;

    pld_array diagonal = pld_wrap_vector(bands->type, n, contents_at(bands, 0, DIAGONAL));
    pld_array off = pld_wrap_vector(bands->type, n > 0 ? n - 1 : 0, contents_at(bands, 0, BELOW));
    pld_array out = pld_vector(bands->type, found), count = pld_scalar(PLD_I64);
    pld_eigen_options options = {.first = range.from, .tolerance = asked->tolerance};
    pld_future solved = asked->between
                            ? pld_tridiag_eigenvalues_between(out, count, diagonal, off, asked->low,
                                                              asked->high, &options)
                            : pld_tridiag_eigenvalues(out, diagonal, off, &options);
    return job_wait(asked, solved, "finding eigenvalues") &&
           (!asked->between || succeeded(asked, pld_read_int(&found, count))) &&
           data_write(asked, pld_slice(out, 0, found), NULL);
}

bool run_eig(const request *asked) {
    input in;
    contents bands = {0};
    /* Any one eigenvalue takes the whole matrix. */
    bool found = data_read(&in, asked, true) && find_bands(&bands, &in.data, asked);
    contents_free(&in.data);
    bool done = job_stop(found && solve(&bands, asked));
    contents_free(&bands);
    return done;
}
