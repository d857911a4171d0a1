/* Replacing a file: nothing is lost, and nothing is left behind. */
#include "io/temporary.h"
#include "tests/files/support.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static io_report report;

static bool write_zeros(const char *path, int64_t count) {
    static int32_t zeros[100000];
    contents data = contents_dense(PLD_I32, 1, count, 1);
    data.values = zeros;
    return formats_write(path, FORMAT_TEXT, &data, 2, &report);
}

START_TEST(keeps_permissions) {
    put_file("a", "old");
    ck_assert(chmod("a", 0640) == 0 && write_zeros("a", 1));
    struct stat about;
    ck_assert(stat("a", &about) == 0 && (about.st_mode & 0777) == 0640);
    ck_assert_str_eq(file_text("a"), "0\n");
    ck_assert_int_eq(count_files(), 1);
}
END_TEST

/* Linux's form of a list that lets the owner write, and one other user read. */
static const struct {
    uint32_t version;
    struct {
        uint16_t tag, permissions;
        uint32_t id;
    } entries[5];
} access_list = {2, {{0x01, 6, -1}, {0x02, 4, 1234}, {0x04, 0, -1}, {0x10, 4, -1}, {0x20, 0, -1}}};

START_TEST(keeps_attributes_and_access_lists) {
    static const char own[] = "system.posix_acl_access", inherited[] = "system.posix_acl_default";
    char value[sizeof access_list];
    put_file("listed", "old");
    put_file("plain", "old");
    if (setxattr("listed", own, &access_list, sizeof access_list, 0) != 0 ||
        setxattr("listed", "user.origin", "lab", 3, 0) != 0) {
        ck_assert_int_eq(errno, ENOTSUP);
        puts("Skipped keeps_attributes_and_access_lists: this file system has none");
        return;
    }
    ck_assert(setxattr(".", inherited, &access_list, sizeof access_list, 0) == 0);
    ck_assert(write_zeros("listed", 1) && write_zeros("plain", 1));
    ck_assert(getxattr("listed", own, value, sizeof value) == sizeof value);
    ck_assert(memcmp(value, &access_list, sizeof value) == 0);
    ck_assert(getxattr("listed", "user.origin", value, sizeof value) == 3);
    ck_assert(memcmp(value, "lab", 3) == 0);
    ck_assert(getxattr("plain", own, value, sizeof value) < 0 && errno == ENODATA);
}
END_TEST

static void *write_part(void *out) {
    sink_write(out, "part", 4);
    return NULL;
}

/* On NFS only a lock keeps one machine's write from spoiling its neighbour's. */
START_TEST(locks_what_it_writes_of_a_shared_file) {
    sink first, second;
    ck_assert(sink_open(&first, "a", 1, &report) && sink_share(&first, &report));
    ck_assert(sink_join(&second, "a", &first, &report));
    const int watcher = open(first.temporary, O_RDONLY);
    struct flock range = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = 7, .l_len = 1};
    ck_assert(fcntl(watcher, F_OFD_SETLK, &range) == 0);

    pthread_t thread;
    sink_seek(&second, 4);
    ck_assert(pthread_create(&thread, NULL, write_part, &second) == 0);
    sink_write(&first, "head", 4);
    usleep(100000);
    ck_assert_str_eq(file_text(first.temporary), "head");
    ck_assert(close(watcher) == 0 && pthread_join(thread, NULL) == 0);
    ck_assert(sink_close(&second, &report) && sink_close(&first, &report));
    ck_assert_str_eq(file_text("a"), "headpart");
}
END_TEST

/* Starts a save by parts in a process that is then killed. */
static sink killed_save(void) {
    int ends[2];
    sink out;
    ck_assert(pipe(ends) == 0);
    if (fork() == 0) {
        if (sink_open(&out, "a", 1, &report) && sink_share(&out, &report))
            sink_write(&(sink){.descriptor = ends[1]}, &out, sizeof out);
        raise(SIGKILL);
    }
    ck_assert(wait(NULL) > 0 && read(ends[0], &out, sizeof out) == sizeof out);
    ck_assert(close(ends[0]) == 0 && close(ends[1]) == 0);
    return out;
}

static void put_old_file(const char *path) {
    put_file(path, "old");
    ck_assert(utimensat(AT_FDCWD, path, (struct timespec[2]){{1000, 0}, {1000, 0}}, 0) == 0);
}

START_TEST(killed_saves_do_not_pile_up) {
    for (int i = 0; i < 3; i++) ck_assert(access(killed_save().temporary, F_OK) == 0);
    ck_assert_int_eq(count_files(), 1);

    /* Of another machine: abandoned; stalled, but still locked; and recent. */
    put_old_file(".pleiad-00000000-7-0");
    put_old_file(".pleiad-00000000-7-1");
    const int stalled = open(".pleiad-00000000-7-1", O_WRONLY);
    temporary_hold(stalled);
    put_file(".pleiad-00000000-999999999-2", "new");
    put_old_file(".pleiad-00000000-7-3.bak");
    put_old_file(".pleiad-lock");
    sink live;
    ck_assert(sink_open(&live, "b", 1, &report) && sink_share(&live, &report));
    ck_assert(access(".pleiad-00000000-7-0", F_OK) != 0 && count_files() == 5);
    temporaries_sweep(".");
    ck_assert(sink_close(&live, &report) && count_files() == 5 && close(stalled) == 0);
}
END_TEST

START_TEST(follows_links) {
    ck_assert(mkdir("d", 0700) == 0 && symlink("../a", "d/link") == 0);
    ck_assert(write_zeros("d/link", 1) && write_zeros("d/link", 2));
    ck_assert_str_eq(file_text("a"), "0\n0\n");
    struct stat about;
    ck_assert(lstat("d/link", &about) == 0 && S_ISLNK(about.st_mode));
    ck_assert(symlink("loop", "loop") == 0 && !write_zeros("loop", 1));
    ck_assert_int_eq(report.system_error, ELOOP);
}
END_TEST

START_TEST(keeps_the_old_file_until_complete) {
    put_file("a", "old");
    sink out;
    ck_assert(sink_open(&out, "a", 1, &report));
    sink_write(&out, "new", 3);
    ck_assert_str_eq(file_text("a"), "old");
    ck_assert(sink_close(&out, &report));
    ck_assert_str_eq(file_text("a"), "new");
}
END_TEST

START_TEST(survives_running_out_of_room) {
    put_file("a", "old");
    struct rlimit before;
    ck_assert(getrlimit(RLIMIT_FSIZE, &before) == 0);
    bool limited = setrlimit(RLIMIT_FSIZE, &(struct rlimit){70000, before.rlim_max}) == 0;
    bool written = write_zeros("a", 100000);
    ck_assert(setrlimit(RLIMIT_FSIZE, &before) == 0 && limited && !written);
    ck_assert_int_eq(report.system_error, EFBIG);
    ck_assert_str_eq(file_text("a"), "old");
    ck_assert_int_eq(count_files(), 1);
}
END_TEST

START_TEST(survives_a_full_disk) {
    ck_assert(symlink("/dev/full", "full") == 0 && !write_zeros("full", 100000));
    ck_assert(report.system_error == ENOSPC && strstr(report.message, "No space left"));

    /* The disk fills when part of the new file is written. */
    put_file("a", "old");
    sink out;
    int full = open("/dev/full", O_WRONLY);
    ck_assert(full >= 0 && sink_open(&out, "a", 1, &report));
    sink_write(&out, "ne", 2);
    ck_assert(dup2(full, out.descriptor) >= 0 && close(full) == 0);
    sink_write(&out, "w", 1);
    ck_assert(!sink_close(&out, &report) && report.system_error == ENOSPC);
    ck_assert_str_eq(file_text("a"), "old");
    ck_assert_int_eq(count_files(), 2);
}
END_TEST

static char *print_until_interrupted(char *to, int64_t item, const void *number) {
    if (item == 90000) raise(*(const int *)number);
    return stpcpy(to, "0\n");
}

START_TEST(survives_an_interrupt) {
    const int number = (int[]){SIGINT, SIGTERM, SIGKILL}[_i];
    put_file("a", "old");
    int unnamed = open(".", O_WRONLY | O_TMPFILE, 0600), status;
    if (fork() == 0) {
        sink out;
        signal(number, SIG_DFL);
        if (sink_open(&out, "a", 1, &report))
            sink_print_each(&out, 100000, 3, print_until_interrupted, &number);
        _exit(EXIT_FAILURE);
    }
    ck_assert(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == number);
    ck_assert_str_eq(file_text("a"), "old");
    ck_assert_int_eq(count_files(), unnamed >= 0 ? 1 : 2);
    close(unnamed);
}
END_TEST

START_TEST(writes_pipes_directly) {
    ck_assert(mkfifo("pipe", 0600) == 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    char got[8] = "";
    ck_assert(reader >= 0 && write_zeros("pipe", 1) && read(reader, got, sizeof got) == 2);
    ck_assert_str_eq(got, "0\n");

    sink out;
    ck_assert(sink_open(&out, "pipe", 1, &report) && close(reader) == 0);
    sink_write(&out, "x", 1);
    ck_assert(!sink_close(&out, &report));
    ck_assert_int_eq(report.system_error, EPIPE);
}
END_TEST

START_TEST(appends_to_an_open_file) {
    put_file("log", "old\n");
    int log = open("log", O_WRONLY | O_APPEND);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", log);
    ck_assert(log >= 0 && write_zeros(path, 1) && close(log) == 0);
    ck_assert_str_eq(file_text("log"), "old\n0\n");
}
END_TEST

START_TEST(names_the_cause) {
    ck_assert(!write_zeros("absent/a", 1) && report.system_error == ENOENT);
    ck_assert(!write_zeros(".", 1) && report.system_error == EISDIR);
    ck_assert_int_eq(count_files(), 0);
}
END_TEST

void add_sink_tests(TCase *tests) {
    tcase_add_test(tests, keeps_permissions);
    tcase_add_test(tests, keeps_attributes_and_access_lists);
    tcase_add_test(tests, locks_what_it_writes_of_a_shared_file);
    tcase_add_test(tests, killed_saves_do_not_pile_up);
    tcase_add_test(tests, follows_links);
    tcase_add_test(tests, keeps_the_old_file_until_complete);
    tcase_add_test(tests, survives_running_out_of_room);
    tcase_add_test(tests, survives_a_full_disk);
    tcase_add_loop_test(tests, survives_an_interrupt, 0, 3);
    tcase_add_test(tests, writes_pipes_directly);
    tcase_add_test(tests, appends_to_an_open_file);
    tcase_add_test(tests, names_the_cause);
}
