#include "codelets/jit/jit_nvrtc.h"

#include "codelets/common/toolkit.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const fixed_options[] = {
    "--std=c++20",                /* which has C's designated initialisers */
    "--fmad=false",               /* as on the CPUs; see pleiad/internal_math.h */
    "--modify-stack-limit=false", /* which is the whole process's */
#if CUDART_VERSION >= 12090
    "--no-cache",
#endif
    "--device-as-default-execution-space",
    "--minimal",
    "--disable-warnings",
    "--brief-diagnostics=true"};
enum { FIXED_OPTIONS = sizeof fixed_options / sizeof *fixed_options, MOST_ARCHITECTURES = 128 };

/* clang-format off */
#define NVRTC_CALLS(X) \
    X(Version) X(GetErrorString) X(GetNumSupportedArchs) X(GetSupportedArchs) X(CreateProgram) \
    X(DestroyProgram) X(CompileProgram) X(GetProgramLogSize) X(GetProgramLog) X(GetCUBINSize) \
    X(GetCUBIN) X(GetPTXSize) X(GetPTX)
/* clang-format on */

static struct {
    bool is_open;
#define DECLARE(name) __typeof__(nvrtc##name) *name; // NOLINT(bugprone-macro-parentheses)
    NVRTC_CALLS(DECLARE)
} nvrtc;

#define NVRTC_LIBRARY "libnvrtc.so", CUDART_VERSION / 1000

/* NULL, or why it cannot be opened. */
static const char *open_if_closed(void) {
    if (nvrtc.is_open) return NULL;
    void *library = toolkit_open(NVRTC_LIBRARY);
    if (!library) return dlerror();
#define FIND(name)                                                                    \
    nvrtc.name = __extension__(__typeof__(nvrtc.name)) dlsym(library, "nvrtc" #name); \
    if (!nvrtc.name) return dlerror();
    NVRTC_CALLS(FIND)
    nvrtc.is_open = true;
    return NULL;
}

static const char *open_nvrtc(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const char *why = open_if_closed();
    pthread_mutex_unlock(&lock);
    return why;
}

/* Opening NVRTC takes longer than all the rest of a load from the cache. Its file's size and date
 * tell versions apart without that. */
void nvrtc_describe(char *text, size_t size) {
    char path[PATH_MAX];
    struct stat about = {0};
    int major = 0, minor = 0;
    toolkit_path(path, NVRTC_LIBRARY);
    if (stat(path, &about) && !open_nvrtc()) nvrtc.Version(&major, &minor);
    size_t at = (size_t)snprintf(text, size, "NVRTC %d %d.%d %lld %lld", CUDART_VERSION, major,
                                 minor, (long long)about.st_size, (long long)about.st_mtime);
    for (int i = 0; i < FIXED_OPTIONS && at < size; i++)
        at += (size_t)snprintf(text + at, size - at, " %s", fixed_options[i]);
}

/* The newest that NVRTC knows and the GPU can run. */
static int nearest_architecture(int architecture) {
    int known[MOST_ARCHITECTURES], count = 0, nearest = 0;
    if (nvrtc.GetNumSupportedArchs(&count) || count > MOST_ARCHITECTURES ||
        nvrtc.GetSupportedArchs(known))
        return architecture;
    for (int i = 0; i < count; i++)
        if (known[i] <= architecture && known[i] > nearest) nearest = known[i];
    return nearest ? nearest : architecture;
}

static nvrtcResult fetch(struct bytes *to, nvrtcProgram program,
                         nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                         nvrtcResult (*get)(nvrtcProgram, char *)) {
    nvrtcResult result = get_size(program, &to->size);
    to->data = result ? NULL : malloc(to->size);
    if (!result) result = to->data ? get(program, to->data) : NVRTC_ERROR_OUT_OF_MEMORY;
    if (result) {
        free(to->data);
        to->data = NULL;
    }
    return result;
}

pld_status nvrtc_compile(struct bytes *image, const char *source, int architecture, char *log,
                         size_t log_size) {
    const char *why = open_nvrtc();
    if (why) {
        snprintf(log, log_size, "user functions need the CUDA Toolkit's NVRTC on a GPU: %s", why);
        return PLD_E_CONFIG;
    }
    /* For a GPU newer than NVRTC, the driver finishes the job from PTX. */
    const int nearest = nearest_architecture(architecture);
    const bool is_known = nearest == architecture;
    char target[32];
    snprintf(target, sizeof target, "-arch=%s_%d", is_known ? "sm" : "compute", nearest);
    const char *options[FIXED_OPTIONS + 1] = {target};
    memcpy(options + 1, fixed_options, sizeof fixed_options);

    nvrtcProgram program = NULL;
    struct bytes report = {0};
    nvrtcResult result = nvrtc.CreateProgram(&program, source, "pleiad", 0, NULL, NULL);
    if (!result) result = nvrtc.CompileProgram(program, FIXED_OPTIONS + 1, options);
    if (!result)
        result = is_known ? fetch(image, program, nvrtc.GetCUBINSize, nvrtc.GetCUBIN)
                          : fetch(image, program, nvrtc.GetPTXSize, nvrtc.GetPTX);
    if (result && program) fetch(&report, program, nvrtc.GetProgramLogSize, nvrtc.GetProgramLog);
    if (program) nvrtc.DestroyProgram(&program);
    if (result)
        snprintf(log, log_size, "%s",
                 report.data && *report.data ? report.data : nvrtc.GetErrorString(result));
    free(report.data);
    return !result                               ? PLD_OK
           : result == NVRTC_ERROR_COMPILATION   ? PLD_E_COMPILE
           : result == NVRTC_ERROR_OUT_OF_MEMORY ? PLD_E_MEMORY
                                                 : PLD_E_CONFIG;
}
