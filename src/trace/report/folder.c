#include "trace/report/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Bytes of the lock file. The last two are shared by all that hold them. */
enum { CHANGING, KEEPING, RECORDING };
enum { POLL_MICROSECONDS = 20000 };

/* The files of a trace, as alternatives for fnmatch. Those of other names are the user's. */
#define CONVERTED \
    FOLDER_PAJE "|dag.dot|@(tasks|comms|data|sched_tasks|papi).rec|@(activity|distrib).data"
#define REPORTED FOLDER_PAGE "|" FOLDER_JSON "|" FOLDER_SUMMARY
#define RECORDED FOLDER_EVENTS "[0-9]*|" FOLDER_FXT "_[0-9]*|" FOLDER_STARPU_LOG

/* On a file system without locks these do nothing, and each process takes itself to be alone. */
static void set_lock(int file, short type, int byte) {
    struct flock lock = {.l_type = type, .l_start = byte, .l_len = 1};
    while (fcntl(file, F_OFD_SETLKW, &lock) && errno == EINTR) continue;
}

static bool is_held_by_another(int file, int byte) {
    struct flock lock = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
    return !fcntl(file, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}

/* A start's subfolder that matches is emptied first. */
static void remove_files(int parent, const char *path, const char *pattern) {
    const int file = openat(parent, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *list = file < 0 ? NULL : fdopendir(file);
    if (!list && file >= 0) close(file);
    if (!list) return;
    for (const struct dirent *entry; (entry = readdir(list));) {
        if (fnmatch(pattern, entry->d_name, FNM_EXTMATCH)) continue;
        const bool is_start = !fnmatch(FOLDER_STARTS, entry->d_name, 0);
        if (is_start) remove_files(file, entry->d_name, "@(" CONVERTED "|" RECORDED ")");
        unlinkat(file, entry->d_name, is_start ? AT_REMOVEDIR : 0);
    }
    closedir(list);
}

void folder_remove_conversion(const char *path) {
    remove_files(AT_FDCWD, path, "@(" CONVERTED ")");
}

static int make_folders(char whole[PATH_MAX], const char *path) {
    char part[PATH_MAX];
    if (snprintf(part, sizeof part, "%s/", path) >= PATH_MAX) return ENAMETOOLONG;
    for (char *slash = part; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (access(part, F_OK) && mkdir(part, 0777) && errno != EEXIST) return errno;
    }
    if (!realpath(part, whole) || access(whole, W_OK | X_OK)) return errno;
    return strlen(whole) < FOLDER_BYTES ? 0 : ENAMETOOLONG;
}

int folder_enter(struct folder *folder, const char *path) {
    const int error = make_folders(folder->path, path);
    if (error) return error;
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s/.pleiad-lock", FOLDER_BYTES, folder->path);
    const int file = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) return errno;

    /* This process's hold from an earlier start counts as another's, since it is still open. */
    set_lock(file, F_WRLCK, CHANGING);
    if (!is_held_by_another(file, KEEPING))
        remove_files(AT_FDCWD, folder->path, "@(" CONVERTED "|" REPORTED "|" FOLDER_STARTS ")");
    set_lock(file, F_RDLCK, KEEPING);
    set_lock(file, F_RDLCK, RECORDING);
    set_lock(file, F_UNLCK, CHANGING);
    if (folder->is_held) close(folder->lock);
    folder->is_held = true;
    folder->lock = file;
    return 0;
}

int folder_add_start(const struct folder *folder, char path[PATH_MAX]) {
    for (int number = 1;; number++) {
        snprintf(path, PATH_MAX, "%.*s/" FOLDER_START "%d", FOLDER_BYTES, folder->path, number);
        if (!mkdir(path, 0777)) return number;
        if (errno != EEXIST) return 0;
    }
}

const char *folder_leave(const struct folder *folder, const char *(*report)(const char *path),
                         double patience) {
    const int file = folder->lock;
    set_lock(file, F_WRLCK, CHANGING);
    set_lock(file, F_UNLCK, RECORDING);
    const char *why = report && !is_held_by_another(file, RECORDING) ? report(folder->path) : NULL;
    for (int polls = (int)(patience * 1e6 / POLL_MICROSECONDS);
         polls > 0 && is_held_by_another(file, RECORDING); polls--) {
        set_lock(file, F_UNLCK, CHANGING);
        usleep(POLL_MICROSECONDS);
        set_lock(file, F_WRLCK, CHANGING);
    }
    set_lock(file, F_UNLCK, CHANGING);
    return why;
}
