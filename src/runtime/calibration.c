#include "runtime/calibration.h"

#include "codelets/cache.h"
#include "codelets/hash.h"
#include "runtime/error.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <starpu_config.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { LONGEST_FOLDER = 160 }; /* StarPU's paths, with the host's name, are cut at 256 bytes */
enum { NEEDED_BYTES = 1 << 20 };

/* Whatever would make StarPU measure again gets a folder of its own. */
static uint64_t machine_key(int gpus) {
    static const char *const variables[] = {"CUDA_VISIBLE_DEVICES", "HWLOC_SYNTHETIC",
                                            "HWLOC_XMLFILE",        "STARPU_USE_NUMA",
                                            "STARPU_HOSTNAME",      "STARPU_BUS_CALIBRATE"};
    char host[256] = "";
    cpu_set_t cores = {0};
    gethostname(host, sizeof host - 1);
    sched_getaffinity(0, sizeof cores, &cores);
    const long numbers[] = {gpus,
                            CPU_COUNT(&cores),
                            sysconf(_SC_NPROCESSORS_ONLN),
                            STARPU_RELEASE_VERSION,
                            STARPU_MAXNODES,
                            STARPU_MAXCUDADEVS};
    uint64_t key = hash(hash(HASH_START, host, strlen(host)), numbers, sizeof numbers);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *value = getenv(variables[i]);
        key = hash(key, value ? value : "", value ? strlen(value) + 1 : 1);
    }
    return key;
}

static uint64_t hash_file(int folder, const char *name) {
    uint64_t state = hash(HASH_START, name, strlen(name));
    const int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    char data[4096];
    for (ssize_t got; file >= 0 && (got = read(file, data, sizeof data)) > 0;)
        state = hash(state, data, (size_t)got);
    if (file >= 0) close(file);
    return state;
}

static uint64_t remove_file(int folder, const char *name) { return !!unlinkat(folder, name, 0); }

/* The sum of `visit` over StarPU's files. */
static uint64_t each_file(int folder, uint64_t (*visit)(int, const char *)) {
    const int bus = openat(folder, "bus", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *files = bus < 0 ? NULL : fdopendir(bus);
    if (!files && bus >= 0) close(bus);
    if (!files) return 0;
    uint64_t sum = 0;
    for (const struct dirent *entry; (entry = readdir(files));)
        if (entry->d_name[0] != '.') sum += visit(bus, entry->d_name);
    closedir(files);
    return sum;
}

/* The seal is the hash of files that StarPU has started with. */
static bool is_sealed(int folder) {
    uint64_t seal = 0;
    const int file = openat(folder, "seal", O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    const bool whole = read(file, &seal, sizeof seal) == sizeof seal;
    close(file);
    return whole && seal && seal == each_file(folder, hash_file);
}

static void seal(int folder) {
    const uint64_t sum = each_file(folder, hash_file);
    const int file = openat(folder, "seal", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0) return;
    if (write(file, &sum, sizeof sum) != sizeof sum) unlinkat(folder, "seal", 0);
    close(file);
}

/* Leaves an empty, writable "bus" in the folder. */
static bool clear(int folder) {
    struct statvfs disk;
    unlinkat(folder, "seal", 0);
    each_file(folder, remove_file);
    unlinkat(folder, "bus", AT_REMOVEDIR);
    return !mkdirat(folder, "bus", 0700) && !fstatvfs(folder, &disk) &&
           disk.f_bavail * disk.f_frsize >= NEEDED_BYTES;
}

static bool lock(int folder, int how) {
    while (flock(folder, how))
        if (errno != EINTR) return false;
    return true;
}

static bool try_folder(struct calibration *calibration) {
    calibration->lock = open(calibration->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const int folder = calibration->lock;
    if (folder < 0) return false;
    bool usable = !faccessat(folder, ".", W_OK, 0) && lock(folder, LOCK_SH);
    calibration->complete = usable && is_sealed(folder);
    if (usable && !calibration->complete) {
        usable = lock(folder, LOCK_EX);
        calibration->complete =
            usable && is_sealed(folder); /* another process may have been first */
        usable = usable && (calibration->complete || clear(folder));
    }
    if (!usable) close(folder);
    return usable;
}

static bool try_cache(struct calibration *calibration, int gpus) {
    char name[32];
    snprintf(name, sizeof name, "starpu-%016llx", (unsigned long long)machine_key(gpus));
    return cache_folder(calibration->folder, LONGEST_FOLDER, name) && try_folder(calibration);
}

static bool try_temporary(struct calibration *calibration, const char *parent) {
    char *folder = calibration->folder;
    if (!parent || snprintf(folder, LONGEST_FOLDER, "%s/pleiad-XXXXXX", parent) >= LONGEST_FOLDER ||
        !mkdtemp(folder))
        return false;
    calibration->temporary = true;
    if (try_folder(calibration)) return true;
    rmdir(folder);
    return false;
}

pld_status calibration_open(struct calibration *calibration, int gpus) {
    calibration->temporary = false;
    if (try_cache(calibration, gpus) || try_temporary(calibration, getenv("TMPDIR")) ||
        try_temporary(calibration, "/tmp") || try_temporary(calibration, "/dev/shm"))
        return PLD_OK;
    return error_set(PLD_E_CONFIG, "pld_init: StarPU needs a writable folder with free space; "
                                   "name one in XDG_CACHE_HOME or TMPDIR");
}

void calibration_close(struct calibration *calibration, bool starpu_started) {
    if (calibration->temporary) {
        each_file(calibration->lock, remove_file);
        unlinkat(calibration->lock, "bus", AT_REMOVEDIR);
        rmdir(calibration->folder);
    } else if (starpu_started && !calibration->complete) {
        seal(calibration->lock);
    }
    close(calibration->lock);
}
