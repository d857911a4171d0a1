/* A map on a GPU. Before it come Function (function.h), THREADS, and what a thread takes of a line:
 * one pack of PACK elements, or if that is 1, TURNS elements that are a block's width apart. */

using operands::Index;

extern "C" __global__ void __launch_bounds__(THREADS)
    map(const Function f, const walker out, const Index lines, const Index width) {
    const Index first = (Index(blockIdx.x) * blockDim.x * TURNS + threadIdx.x) * PACK;
#pragma unroll 1
    for (Index line = blockIdx.y * blockDim.y + threadIdx.y; line < lines;
         line += gridDim.y * blockDim.y) {
        auto *to = (Function::Result *)out.data + line * out.line_stride;
        if constexpr (PACK == 1) {
            Function::Inputs<1> inputs[TURNS];
#pragma unroll
            for (int k = 0; k < TURNS; k++)
                if (const Index i = first + k * blockDim.x; i < width)
                    inputs[k] = f.load<1>(line, i);
#pragma unroll
            for (int k = 0; k < TURNS; k++)
                if (const Index i = first + k * blockDim.x; i < width)
                    to[i * out.step] = f.apply(inputs[k], 0);
        } else if (first + PACK <= width) {
            const auto inputs = f.load<PACK>(line, first);
            operands::Pack<Function::Result, PACK> results;
#pragma unroll
            for (int e = 0; e < PACK; e++) results.elements[e] = f.apply(inputs, e);
            *reinterpret_cast<decltype(results) *>(to + first) = results;
        } else {
#pragma unroll 1
            for (Index i = first; i < width; i++) to[i] = f.at(line, i);
        }
    }
}
