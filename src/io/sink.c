#include "io/sink.h"

#include "io/attributes.h"
#include "io/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The length of the folder part, with its last slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Joins the first `length` bytes of `head` to `tail`. */
static bool join(char joined[PATH_MAX], const char *head, int length, const char *tail) {
    if (snprintf(joined, PATH_MAX, "%.*s%s", length, head, tail) < PATH_MAX) return true;
    errno = ENAMETOOLONG;
    return false;
}

/* /dev/stdout and /dev/fd/N lead here. They stand for an open file, not for its name. */
static bool is_descriptor(const char *resolved) { return strncmp(resolved, "/proc/", 6) == 0; }

bool path_resolve(char resolved[PATH_MAX], const char *path) {
    enum { LINKS_MAX = 40 };
    char name[PATH_MAX], scratch[PATH_MAX], folder[PATH_MAX + 1];
    if (!join(name, "", 0, path)) return false;
    for (int links = 0; links < LINKS_MAX; links++) {
        int length = folder_length(name);
        if (!join(scratch, name, length, ".") || !realpath(scratch, folder)) return false;
        int end = (int)strlen(folder);
        if (end > 1) folder[end++] = '/';
        if (!join(resolved, folder, end, name + length)) return false;
        ssize_t size = is_descriptor(resolved) ? -1 : readlink(resolved, scratch, PATH_MAX - 1);
        if (size < 0) return true;
        scratch[size] = '\0';
        if (!join(name, folder, scratch[0] == '/' ? 0 : end, scratch)) return false;
    }
    errno = ELOOP;
    return false;
}

/* The path of `name` in the folder of `path`. */
static bool beside(char joined[PATH_MAX], const char *path, const char *name) {
    return join(joined, path, folder_length(path), name);
}

static bool is_stream(const char *resolved, const struct stat *about) {
    return !S_ISREG(about->st_mode) || is_descriptor(resolved);
}

bool path_is_stream(const char *path) {
    char resolved[PATH_MAX];
    struct stat about;
    return path_resolve(resolved, path) && stat(resolved, &about) == 0 &&
           is_stream(resolved, &about);
}

/* The file's own protection counts too, although a rename would get past it. */
static bool may_write(const char *target) {
    struct stat about;
    char folder[PATH_MAX];
    const bool exists = stat(target, &about) == 0;
    if (exists ? faccessat(AT_FDCWD, target, W_OK, AT_EACCESS) != 0 : errno != ENOENT) return false;
    errno = EISDIR;
    if (exists && is_stream(target, &about)) return !S_ISDIR(about.st_mode);
    return beside(folder, target, "") && faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) == 0;
}

bool sink_check(char resolved[PATH_MAX], const char *path, io_report *report) {
    return (path_resolve(resolved, path) && may_write(resolved)) ||
           io_fail_system(report, "write it", errno);
}

/* One that replaces another is private until it has the old one's permissions. */
static mode_t first_mode(const sink *out) { return out->replaces ? 0600 : 0666; }

/* Gives the new file a temporary name beside the target, and creates it unless it is open. */
static bool name_temporary(sink *out) {
    char name[TEMPORARY_NAME_BYTES], open_file[64];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", out->descriptor);
    if (out->temporary[0]) return true;
    do {
        temporary_name(name);
        if (!beside(out->temporary, out->target, name)) break;
        if (out->descriptor < 0) {
            out->descriptor =
                open(out->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, first_mode(out));
            if (out->descriptor >= 0) return true;
        } else if (linkat(AT_FDCWD, open_file, AT_FDCWD, out->temporary, AT_SYMLINK_FOLLOW) == 0) {
            return true;
        }
    } while (errno == EEXIST);
    out->temporary[0] = '\0';
    return false;
}

/* A file that is named before it is written outlasts a kill. The next such file clears it away. */
static bool name_early(sink *out) {
    char folder[PATH_MAX];
    if (beside(folder, out->target, "")) temporaries_sweep(folder);
    if (!name_temporary(out)) return false;
    temporary_hold(out->descriptor);
    return true;
}

/* Where the file system allows, the file starts with no name, so that not even a kill leaves it. */
static bool open_target(sink *out, struct stat *old) {
    const bool exists = stat(out->target, old) == 0;
    if (exists && is_stream(out->target, old)) {
        int append = S_ISREG(old->st_mode) ? O_APPEND : 0;
        out->descriptor = open(out->target, O_WRONLY | O_CLOEXEC | O_NOCTTY | append);
        out->target[0] = '\0';
        return out->descriptor >= 0;
    }
    char folder[PATH_MAX];
    out->replaces = exists;
    if (access("/proc/self/fd", X_OK) == 0 && beside(folder, out->target, ""))
        out->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, first_mode(out));
    return out->descriptor >= 0 || name_early(out);
}

bool sink_open(sink *out, const char *path, int threads, io_report *report) {
    *out = (sink){.descriptor = path ? -1 : STDOUT_FILENO,
                  .threads = threads > 0 ? threads : omp_get_max_threads(),
                  .borrowed = !path};
    struct stat old;
    if (!path) return true;
    if (!sink_check(out->target, path, report)) return false;
    if (!open_target(out, &old)) return io_fail_system(report, "write it", errno);
    if (!out->replaces || attributes_copy(out->descriptor, out->target, &old, report)) return true;
    sink_discard(out);
    return false;
}

bool sink_share(sink *out, io_report *report) {
    out->is_shared = true;
    return name_early(out) || io_fail_system(report, "write it", errno);
}

bool sink_join(sink *out, const char *path, const sink *first, io_report *report) {
    char target[PATH_MAX], shared[PATH_MAX];
    *out = (sink){.descriptor = -1, .threads = 1, .replaces = first->replaces, .is_shared = true};
    if (path_resolve(target, path) &&
        beside(shared, target, first->temporary + folder_length(first->temporary)))
        out->descriptor = open(shared, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
    return out->descriptor >= 0 ||
           io_fail_system(report, "write it in a folder that all ranks share", errno);
}

void sink_seek(sink *out, int64_t offset) {
    if (!out->error && lseek(out->descriptor, offset, SEEK_SET) < 0) out->error = errno;
}

/* NFS's client rounds a write out to whole pages of its cache. Where it takes the file to end, it
 * fills them with zeros, over what another machine has written. It does not while part of the file
 * is locked, or if writes are synchronous. File systems that have no locks keep their caches in
 * step by themselves. */
static void lock_range(sink *out, struct flock *range) {
    int status;
    while ((status = fcntl(out->descriptor, F_OFD_SETLKW, range)) != 0 && errno == EINTR) continue;
    if (status == 0 || errno != ENOLCK) return;
    char open_file[64];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", out->descriptor);
    const int synchronous = open(open_file, O_WRONLY | O_DSYNC | O_CLOEXEC);
    if (synchronous < 0 || dup3(synchronous, out->descriptor, O_CLOEXEC) < 0) out->error = ENOLCK;
    if (synchronous >= 0) close(synchronous);
    sink_seek(out, range->l_start);
}

static void write_all(sink *out, const void *bytes, size_t size) {
    /* A closed pipe and a limit on file size raise signals that would end the process. */
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    for (size_t done = 0; done < size && !out->error;) {
        ssize_t wrote = write(out->descriptor, (const char *)bytes + done, size - done);
        if (wrote >= 0)
            done += wrote;
        else if (errno != EINTR)
            out->error = errno;
    }
    if (out->error == EPIPE || out->error == EFBIG)
        while (sigtimedwait(&fatal, NULL, &(struct timespec){0}) > 0) continue;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void sink_write(sink *out, const void *bytes, size_t size) {
    const bool locks = out->is_shared && size > 0 && !out->error;
    struct flock range = {.l_type = F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = locks ? lseek(out->descriptor, 0, SEEK_CUR) : 0,
                          .l_len = (off_t)size};
    if (locks) lock_range(out, &range);
    write_all(out, bytes, size);
    range.l_type = F_UNLCK;
    if (locks) fcntl(out->descriptor, F_OFD_SETLK, &range);
}

void sink_print_each(sink *out, int64_t count, size_t item_bytes,
                     char *(*print)(char *to, int64_t item, const void *context),
                     const void *context) {
    enum { BATCH = 1 << 15 };
    int64_t batches = (count + BATCH - 1) / BATCH;
    if (batches == 0) return;
    int threads = batches < out->threads ? (int)batches : out->threads;
    char *buffers = malloc(item_bytes * BATCH * threads);
    if (!buffers) {
        out->error = ENOMEM;
        return;
    }
    atomic_bool failed = false;
#pragma omp parallel for ordered schedule(dynamic) num_threads(threads)
    for (int64_t first = 0; first < count; first += BATCH) {
        if (failed) continue;
        char *text = buffers + item_bytes * BATCH * omp_get_thread_num(), *end = text;
        for (int64_t item = first; item < count && item < first + BATCH; item++)
            end = print(end, item, context);
#pragma omp ordered
        {
            sink_write(out, text, end - text);
            failed = out->error != 0;
        }
    }
    free(buffers);
}

bool sink_close(sink *out, io_report *report) {
    bool renames = out->target[0];
    /* Otherwise a crash soon after the rename could lose the old file and the new one. */
    if (!out->error && out->replaces && fsync(out->descriptor) != 0) out->error = errno;
    if (renames && !out->error && !name_temporary(out)) out->error = errno;
    if (!out->borrowed && close(out->descriptor) != 0 && !out->error) out->error = errno;
    out->descriptor = -1;
    if (renames && !out->error && rename(out->temporary, out->target) != 0) out->error = errno;
    if (!out->error) return true;
    if (out->temporary[0]) unlink(out->temporary);
    return io_fail_system(report, "write it", out->error);
}

void sink_discard(sink *out) {
    if (out->descriptor < 0) return;
    out->error = ECANCELED;
    sink_close(out, &(io_report){0});
}
