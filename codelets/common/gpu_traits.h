/* What launchers need to know of the current GPU, without asking CUDA each time. */
#ifndef CODELETS_COMMON_GPU_TRAITS_H
#define CODELETS_COMMON_GPU_TRAITS_H

#ifdef __cplusplus
extern "C" {
#endif

int gpu_multiprocessors(void); /* at least 1 */
int gpu_architecture(void);    /* such as 90 */
int gpu_shared_bytes(void);    /* the most that a block can ask for */

#ifdef __cplusplus
}
#endif

#endif
