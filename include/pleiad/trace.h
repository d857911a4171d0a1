/* Labels for traces. `pleiad trace`, PLEIAD_TRACE or pld_config's `trace` records one. */
#ifndef PLEIAD_TRACE_H
#define PLEIAD_TRACE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Names the operations that this thread submits up to the matching pld_trace_end, whenever they
 * run. Labels nest, need no running runtime, and are NVTX ranges too. The text is copied, and cut
 * at 255 bytes. */
void pld_trace_begin(const char *label);

/* Ends this thread's innermost label, if it has one. */
void pld_trace_end(void);

#ifdef __cplusplus
}
#endif

#endif
