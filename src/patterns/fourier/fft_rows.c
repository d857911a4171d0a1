/* Transforms of whole rows, where those lie. */
#include "patterns/fourier/fft.h"

#include "array/wrapping.h"
#include "call/placement.h"

/* cuFFT reads real numbers in pairs, so they must begin where a tile's own memory does. */
static bool may_be_misaligned(const struct piece_operand *operand) {
    const struct view *view = operand->view, part = view_part(*view, operand->piece);
    const struct tile *tile = piece_tile(view, operand->piece);
    if (!type_is_real(view->type)) return false;
    if (view_bytes(&part) != tile->planned_bytes) return true;
    const size_t size = type_size(view->type);
    return tile->home && tile->home->info.is_gpu &&
           ((uintptr_t)view->array->wrapping->data / size + (size_t)part.offset) % 2;
}

void fft_rows(struct call *call, const struct fft_argument *how, struct joining joining,
              struct view out, struct view x) {
    struct stand_in *mark = call->stand_ins;
    struct map_operand rows[] = {{out, PLD_WRITE, false}, {x, PLD_READ, false}};
    as_matrices(call, joining, FFT_OPERANDS, rows);
    if (views_coincide(&out, &x) && out.type == x.type) rows[FFT_OUT].access = PLD_READ_WRITE;
    if (how->kind == FFT_TO_REAL) rows[FFT_X].access = PLD_READ_WRITE;
    const struct view *guide = call_ok(call) ? map_guide(FFT_OPERANDS, rows) : NULL;
    const int64_t length = how->lengths[0] * how->lengths[1] * how->lengths[2];
    for (int64_t first = 0, end; call_ok(call) && first < rows->view.extent[ROWS]; first = end) {
        struct piece_operand parts[FFT_OPERANDS];
        end = least_of(view_next_cut(&rows[FFT_OUT].view, ROWS, first),
                       view_next_cut(&rows[FFT_X].view, ROWS, first));
        const struct device *device =
            call_device_for(call, guide, piece_between(view_whole(guide), ROWS, first, end));
        for (int i = 0; i < FFT_OPERANDS; i++) {
            parts[i] =
                map_part(&rows[i], piece_between(view_whole(&rows[i].view), ROWS, first, end));
            parts[i].needs_packing = device->info.is_gpu && may_be_misaligned(&parts[i]);
        }
        const struct job job = {&fft_kernel, how, sizeof *how,
                                fft_flops((end - first) * length * how->inner, length)};
        piece_submit(call, device, &job, FFT_OPERANDS, parts);
    }
    stand_ins_return(call, mark);
}
