/* Listens to NVTX as a profiler does, and prints each range's ends on stderr with their thread.
 * NVTX loads it if NVTX_INJECTION64_PATH names it. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static int push(const char *name) {
    fprintf(stderr, "%ld push %s\n", syscall(SYS_gettid), name);
    return 0;
}

static int pop(void) {
    fprintf(stderr, "%ld pop\n", syscall(SYS_gettid));
    return 0;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of);

__attribute__((visibility("default"))) int
InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of) {
    const NvtxExportTableCallbacks *callbacks = table_of(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable functions;
    unsigned count;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &functions, &count)) return 0;
    *functions[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    *functions[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
