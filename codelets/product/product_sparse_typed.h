/* Sparse products for one type; see each_type.h. */

/* Rows [from, to) of c, one column at a time. */
static void TYPED(gather_column)(const struct sparse_job *job, int64_t from, int64_t to,
                                 int64_t column) {
    const struct csr a = job->a;
    const struct matrix b = job->p.b, c = job->p.c;
    const NUMBER alpha = NUMBER_OF(job->p.alpha, job->p.type);
    const NUMBER beta = NUMBER_OF(job->p.beta, job->p.type);
    const NUMBER *values = a.values, *x = (const NUMBER *)b.data + column * b.column_stride;
    NUMBER *y = (NUMBER *)c.data + column * c.column_stride;
    for (int64_t row = from, entry = csr_start(&a, from); row < to; row++) {
        const int64_t end = csr_start(&a, row + 1);
        WIDE sum = 0;
        while (entry < end) {
            NUMBER run = 0;
            for (const int64_t stop = least_of(end, entry + RUN_ENTRIES); entry < stop; entry++)
                run += values[entry] * x[csr_column(&a, entry) * b.row_stride];
            sum += run;
        }
        const NUMBER term = alpha * (NUMBER)sum;
        y[row * c.row_stride] = beta == 0 ? term : term + beta * y[row * c.row_stride];
    }
}

/* For each entry of rows [from, to), adds a multiple of a row of b to a row of c. The elements of c
 * are WIDE if `is_wide`. */
SIMD_BODY void TYPED(add_rows_as)(bool is_wide, const struct sparse_job *job, int64_t from,
                                  int64_t to) {
    const struct csr a = job->a;
    const struct matrix b = job->p.b, c = job->p.c;
    const bool is_transposed = job->is_transposed;
    const int64_t from_column = job->from_column, to_column = job->to_column;
    const NUMBER alpha = NUMBER_OF(job->p.alpha, job->p.type), *values = a.values;
    for (int64_t row = from, entry = csr_start(&a, from); row < to; row++)
        for (const int64_t end = csr_start(&a, row + 1); entry < end; entry++) {
            const int64_t column = csr_column(&a, entry);
            if (column < from_column || column >= to_column) continue;
            const int64_t first = (is_transposed ? column : row) * c.row_stride;
            NUMBER *restrict y = (NUMBER *)c.data + first;
            WIDE *restrict sums = (WIDE *)c.data + (is_wide ? first : 0);
            const NUMBER *x =
                (const NUMBER *)b.data + (is_transposed ? row : column) * b.row_stride;
            const NUMBER times = alpha * values[entry];
            if (c.columns == 1 && is_wide)
                *sums += times * *x;
            else if (c.columns == 1)
                *y += times * *x;
            else if (is_wide)
                for (int64_t j = 0; j < c.columns; j++) sums[j] += times * x[j * b.column_stride];
            else
                for (int64_t j = 0; j < c.columns; j++)
                    y[j * c.column_stride] += times * x[j * b.column_stride];
        }
}

SIMD_BODY void TYPED(add_rows_body)(const struct sparse_job *job, int64_t from, int64_t to) {
    if (sizeof(WIDE) > sizeof(NUMBER) && job->is_into_doubles)
        TYPED(add_rows_as)(true, job, from, to);
    else
        TYPED(add_rows_as)(false, job, from, to);
}
SIMD_FUNCTION(TYPED(add_rows), TYPED(add_rows_body),
              (const struct sparse_job *job, int64_t from, int64_t to), (job, from, to))
