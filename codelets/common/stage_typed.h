/* Staging for one type; see each_type.h. */

SIMD_BODY void TYPED(convert_run)(pld_type type, T *to, const struct walker *from, int64_t start,
                                  int64_t count) {
    const void *data = from->data;
    for (int64_t i = 0, step = from->step; i < count; i++)
        to[i] = type_is_narrow(type) ? (T)narrow_at(type, data, start + i * step)
                : type_is_real(type)
                    ? TYPED(from_real)(real_at(type, data, start + i * step))
                    : TYPED(from_integer)(integer_at(type, data, start + i * step));
}

/* For an index, or memory of another type. */
SIMD_BODY void TYPED(convert_body)(void *buffer, const struct walker *from,
                                   const struct patch *patch) {
    int64_t start = patch_start(from, patch);
    T *to = buffer;
    for (int64_t lines = patch->lines, width = patch->width; lines--;
         to += width, start += from->line_stride) {
        const int64_t first = from->is_index ? from->value.i64 + start : 0, step = from->step;
        if (from->is_index)
            for (int64_t i = 0; i < width; i++) to[i] = TYPED(from_integer)(first + i * step);
        else if (from->type == PLD_U8)
            TYPED(convert_run)(PLD_U8, to, from, start, width);
        else if (from->type == PLD_U16)
            TYPED(convert_run)(PLD_U16, to, from, start, width);
        else
            WITH_TYPE(from->type, known, TYPED(convert_run)(known, to, from, start, width));
    }
}
SIMD_FUNCTION(TYPED(convert_patch), TYPED(convert_body),
              (void *to, const struct walker *from, const struct patch *patch), (to, from, patch))

/* Reals move as integers, always through memcpy. */
#if !IS_REAL

SIMD_BODY void TYPED(transpose_quads)(T *to, int64_t to_stride, const T *from,
                                      int64_t from_stride) {
    typedef T quad __attribute__((vector_size(QUAD * sizeof(T))));
    quad p, q, r, s;
    memcpy(&p, from, sizeof p);
    memcpy(&q, from + from_stride, sizeof q);
    memcpy(&r, from + 2 * from_stride, sizeof r);
    memcpy(&s, from + 3 * from_stride, sizeof s);
    const quad low = SHUFFLE(p, q, 0, 4, 1, 5), high = SHUFFLE(p, q, 2, 6, 3, 7);
    const quad next_low = SHUFFLE(r, s, 0, 4, 1, 5), next_high = SHUFFLE(r, s, 2, 6, 3, 7);
    p = SHUFFLE(low, next_low, 0, 1, 4, 5);
    q = SHUFFLE(low, next_low, 2, 3, 6, 7);
    r = SHUFFLE(high, next_high, 0, 1, 4, 5);
    s = SHUFFLE(high, next_high, 2, 3, 6, 7);
    memcpy(to, &p, sizeof p);
    memcpy(to + to_stride, &q, sizeof q);
    memcpy(to + 2 * to_stride, &r, sizeof r);
    memcpy(to + 3 * to_stride, &s, sizeof s);
}

/* Takes `runs` runs of `length` contiguous elements, `step` apart, and puts element i of run r at
 * i * runs + r. What is left over at either end is done by quads that overlap the ones before. */
SIMD_BODY void TYPED(transpose_runs)(T *to, const T *from, int64_t step, int64_t runs,
                                     int64_t length) {
    const int64_t size = sizeof(T);
    for (int64_t next = 0; next < runs; next += QUAD) {
        const int64_t r = least_of(next, runs - QUAD);
        for (int64_t k = 0; k < QUAD && length * size >= CACHE_LINE; k++)
            prefetch(from, (r + k + RUNS_AHEAD) * step * size, length * size);
        for (int64_t at = 0; at < length; at += QUAD) {
            const int64_t i = least_of(at, length - QUAD);
            TYPED(transpose_quads)(to + i * runs + r, runs, from + r * step + i, step);
        }
    }
}

#endif
