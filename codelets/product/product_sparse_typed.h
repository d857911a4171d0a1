/* Sparse products for one type; see each_type.h. */

/* The usual case of the next: narrow columns, packed vectors, no beta, and short rows. Returns the
 * first row that it has left. */
__attribute__((noinline)) static int64_t TYPED(gather_short)(const struct csr *a, int64_t from,
                                                             int64_t to, const NUMBER *x,
                                                             NUMBER alpha, NUMBER *y) {
    const NUMBER *values = a->values;
    const int32_t *columns = a->columns;
    const int64_t *starts = a->starts, first = a->first_entry;
    to = least_of(to, a->starts_count - 1);
    for (int64_t entry = csr_start(a, from); from < to; from++) {
        const int64_t end = starts[from + 1] - first;
        if (end - entry > RUN_ENTRIES) break;
        prefetch_far(values, (entry + AHEAD) * (int64_t)sizeof *values, 1);
        prefetch_far(columns, (entry + AHEAD) * (int64_t)sizeof *columns, 1);
        NUMBER sum = 0;
        for (; entry + 4 <= end; entry += 4) {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++) sum += values[entry + i] * x[columns[entry + i]];
            __asm__(""); /* keeps it scalar: starting a vector loop takes longer than a row */
        }
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++, entry++) {
            if (entry == end) break;
            sum += values[entry] * x[columns[entry]];
        }
        y[from] = alpha * sum;
    }
    return from;
}

/* Rows [from, to) of c, one column at a time. */
static void TYPED(gather_column)(const struct sparse_job *job, int64_t from, int64_t to,
                                 int64_t column) {
    const struct csr a = job->a;
    const struct matrix b = job->p.b, c = job->p.c;
    const NUMBER alpha = NUMBER_OF(job->p.alpha, job->p.type);
    const NUMBER beta = NUMBER_OF(job->p.beta, job->p.type);
    const NUMBER *values = a.values, *x = (const NUMBER *)b.data + column * b.column_stride;
    NUMBER *y = (NUMBER *)c.data + column * c.column_stride;
    if (a.column_type == PLD_I32 && b.row_stride == 1 && c.row_stride == 1 && beta == 0)
        from = TYPED(gather_short)(&a, from, to, x, alpha, y);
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
