/* The substitution for one real type; see each_type.h. A row's entries are read from the end that
 * is in the triangle, up to the diagonal. `step` is 1 if that is their first, and else -1. The
 * callers give it and the columns' type as constants, so that each gets a loop of its own. */
#if IS_REAL

/* Sums are doubles, so that a long row of floats does not drift. */
FOLDED void TYPED(by_rows)(const struct sweep *sweep, T *x, int64_t step, pld_type column_type) {
    const struct csr a = sweep->a;
    const T *values = a.values;
    const bool divides = !sweep->how.has_unit_diagonal;
    for (int64_t left = a.rows, i = step > 0 ? 0 : a.rows - 1; left > 0; left--, i += step) {
        const int64_t row = sweep->first_row + i, from = csr_start(&a, i),
                      to = csr_start(&a, i + 1);
        const int64_t end = step > 0 ? to : from - 1;
        double sum = x[row], diagonal = 0;
        for (int64_t entry = step > 0 ? from : to - 1; entry != end; entry += step) {
            const int64_t column = integer_at(column_type, a.columns, entry);
            if (step * column >= step * row) {
                diagonal = column == row ? values[entry] : 0;
                break;
            }
            sum -= (double)values[entry] * x[column];
        }
        x[row] = (T)(divides ? sum / diagonal : sum);
    }
}

/* Each stored row is a column of the triangle. */
FOLDED void TYPED(by_columns)(const struct sweep *sweep, T *x, int64_t step, pld_type column_type) {
    const struct csr a = sweep->a;
    const T *values = a.values;
    const bool divides = !sweep->how.has_unit_diagonal;
    for (int64_t left = a.rows, i = step < 0 ? 0 : a.rows - 1; left > 0; left--, i -= step) {
        const int64_t row = sweep->first_row + i, from = csr_start(&a, i),
                      to = csr_start(&a, i + 1);
        const int64_t first = step > 0 ? from : to - 1, end = step > 0 ? to : from - 1;
        int64_t entry = first;
        while (entry != end && step * integer_at(column_type, a.columns, entry) < step * row)
            entry += step;
        const bool has_diagonal = entry != end && integer_at(column_type, a.columns, entry) == row;
        const T solved = x[row] = divides ? x[row] / (has_diagonal ? values[entry] : 0) : x[row];
        while (entry != first) {
            entry -= step;
            x[integer_at(column_type, a.columns, entry)] -= values[entry] * solved;
        }
    }
}

FOLDED void TYPED(solve_as)(const struct sweep *sweep, T *x, pld_type column_type) {
    if (sweep->how.is_transposed && sweep->how.is_lower)
        TYPED(by_columns)(sweep, x, -1, column_type);
    else if (sweep->how.is_transposed)
        TYPED(by_columns)(sweep, x, 1, column_type);
    else if (sweep->how.is_lower)
        TYPED(by_rows)(sweep, x, 1, column_type);
    else
        TYPED(by_rows)(sweep, x, -1, column_type);
}

static void TYPED(solve)(const struct sweep *sweep, T *x) {
    if (sweep->a.column_type == PLD_I32)
        TYPED(solve_as)(sweep, x, PLD_I32);
    else
        TYPED(solve_as)(sweep, x, PLD_I64);
}

#endif
