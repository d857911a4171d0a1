#include "codelets/common/toolkit.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

const char *toolkit_path(char path[PATH_MAX], const char *name, int version) {
    Dl_info runtime = {0};
    const bool is_found = dladdr(__extension__(void *) cudaLibraryLoadData, &runtime);
    const char *slash = is_found ? strrchr(runtime.dli_fname, '/') : NULL;
    snprintf(path, PATH_MAX, "%.*s/%s.%d", slash ? (int)(slash - runtime.dli_fname) : 0,
             slash ? runtime.dli_fname : "", name, version);
    const char *last = strrchr(path, '/');
    return last ? last + 1 : path;
}

void *toolkit_open(const char *name, int version) {
    char path[PATH_MAX];
    const char *file = toolkit_path(path, name, version);
    void *library = dlopen(path, RTLD_LAZY);
    return library ? library : dlopen(file, RTLD_LAZY);
}
