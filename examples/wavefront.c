/* The edit distance between two texts, as a wavefront. Each block of the table needs the row above
 * it and the column to its left, so the blocks of an antidiagonal run side by side. */
#include <pleiad.h>
#include <stdio.h>

enum { LENGTH = 1200, BLOCK = 100, EVERY = 7 };

/* Every seventh letter of the second is one that the first lacks, and costs one edit. */
static char first_text(int64_t i) { return (char)('a' + i * i % 23); }
static char second_text(int64_t i) { return (char)(i % EVERY ? first_text(i) : '#'); }

static int32_t *at(const pld_tile *tile, int64_t row, int64_t column) {
    return (int32_t *)tile->data + row * tile->row_stride + column * tile->column_stride;
}

static int32_t least(int32_t a, int32_t b) { return a < b ? a : b; }

/* `above` starts one column before the block. */
static pld_status fill_block(const pld_tile *tiles, const void *argument) {
    const pld_tile *block = &tiles[0], *above = &tiles[1], *left = &tiles[2];
    const int64_t *corner = argument;
    for (int64_t i = 0; i < block->rows; i++) {
        int32_t before = *at(left, i, 0), diagonal = i ? *at(left, i - 1, 0) : *at(above, 0, 0);
        for (int64_t j = 0; j < block->columns; j++) {
            const int32_t up = i ? *at(block, i - 1, j) : *at(above, 0, j + 1);
            const bool differ = first_text(corner[0] + i) != second_text(corner[1] + j);
            *at(block, i, j) = before = least(diagonal + differ, least(up, before) + 1);
            diagonal = up;
        }
    }
    return PLD_OK;
}

static pld_status find_distance(int64_t *distance) {
    const pld_codelet filler = {.name = "fill_block", .cpu = fill_block};
    const pld_array table = pld_matrix(PLD_I32, LENGTH + 1, LENGTH + 1, PLD_ROW_MAJOR);
    pld_maximum(table, pld_index(0), pld_index(1)); /* right for the first row and column */
    for (int64_t i = 1; i <= LENGTH; i += BLOCK)
        for (int64_t j = 1; j <= LENGTH; j += BLOCK) {
            const pld_operand operands[] = {
                {pld_block(table, i, i + BLOCK, j, j + BLOCK), PLD_WRITE, .whole = true},
                {pld_block(table, i - 1, i, j - 1, j + BLOCK), PLD_READ, .whole = true},
                {pld_block(table, i, i + BLOCK, j - 1, j), PLD_READ, .whole = true}};
            const int64_t corner[] = {i - 1, j - 1};
            pld_task(&filler, 3, operands, corner, sizeof corner);
        }
    return pld_read_int(distance, pld_at(pld_row(table, LENGTH), LENGTH));
}

int main(void) {
    int64_t distance = -1;
    if (pld_init(NULL) != PLD_OK || find_distance(&distance) != PLD_OK)
        fprintf(stderr, "%s\n", pld_error());
    else if (pld_rank() == 0)
        printf("the texts are %lld edits apart\n", (long long)distance);
    pld_shutdown();
    return distance != (LENGTH + EVERY - 1) / EVERY;
}
