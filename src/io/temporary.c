#include "io/temporary.h"

#include "base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* No write reaches this byte, so its lock holds up none. */
static const struct flock in_use = {.l_type = F_WRLCK, .l_start = INT64_MAX - 1, .l_len = 1};

static unsigned this_machine(void) {
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name);
    return (unsigned)hash(HASH_START, name, strlen(name));
}

void temporary_name(char name[TEMPORARY_NAME_BYTES]) {
    static atomic_uint serial;
    snprintf(name, TEMPORARY_NAME_BYTES, ".pleiad-%08x-%d-%u", this_machine(), (int)getpid(),
             atomic_fetch_add(&serial, 1));
}

void temporary_hold(int descriptor) { fcntl(descriptor, F_OFD_SETLK, &in_use); }

/* A free lock is not proof enough: a file has none just after it is made and before it is renamed,
 * and some mounts keep their locks to one machine. */
static bool is_abandoned(int folder, const char *name) {
    enum { DAY = 24 * 60 * 60 };
    unsigned machine, process;
    int end = 0;
    if (sscanf(name, ".pleiad-%8x-%9u-%*u%n", &machine, &process, &end) != 2 || name[end])
        return false;
    const int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return false;
    struct stat about;
    struct flock lock = in_use;
    const bool is_free = fstat(file, &about) == 0 && S_ISREG(about.st_mode) &&
                         about.st_uid == geteuid() && fcntl(file, F_OFD_GETLK, &lock) == 0 &&
                         lock.l_type == F_UNLCK;
    close(file);
    const bool has_died = machine == this_machine() && kill((pid_t)process, 0) && errno == ESRCH;
    return is_free && (has_died || time(NULL) - about.st_mtime > DAY);
}

void temporaries_sweep(const char *folder) {
    /* Listing a large folder is slow, so each is swept once a minute at most. */
    static _Atomic uint64_t swept[64];
    const uint64_t key = hash(HASH_START, folder, strlen(folder)), now = key + time(NULL) / 60;
    if (atomic_exchange(&swept[key % (sizeof swept / sizeof *swept)], now) == now) return;
    DIR *list = opendir(folder);
    if (!list) return;
    for (const struct dirent *entry; (entry = readdir(list));)
        if (is_abandoned(dirfd(list), entry->d_name)) unlinkat(dirfd(list), entry->d_name, 0);
    closedir(list);
}
