/* Internal: the arithmetic of a body on the CPUs. Use no name from here.
 *
 * a * b + c is never fused, on any device. A compiler may fuse a vector loop and its remainder in
 * different ways, and a result would then depend on the tiling. */
#ifndef PLEIAD_INTERNAL_MATH_H
#define PLEIAD_INTERNAL_MATH_H

#define PLD_INTERNAL_INLINE __attribute__((always_inline, unused)) static inline

/* PLD_INTERNAL_OPTIMISED marks a function into which bodies are inlined, and PLD_INTERNAL_PROLOGUE
 * opens the function that holds a body; its parameters are declared in a block after it. */
#ifdef __clang__
#define PLD_INTERNAL_OPTIMISED
#define PLD_INTERNAL_PROLOGUE _Pragma("clang fp contract(off)")
#else
#define PLD_INTERNAL_OPTIMISED \
    __attribute__((optimize("O3", "no-trapping-math", "fp-contract=off")))
#define PLD_INTERNAL_PROLOGUE
#endif

#endif
