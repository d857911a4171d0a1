/* pld_load and pld_save on three ranks. ranks.sh starts it in an empty folder, with a table
 * on rank 0's standard input. A failed check ends the process, and so the job. */
#include "array/derive.h"
#include "base/fault.h"
#include "future/future.h"
#include "net/cluster.h"

#include <dirent.h>
#include <pleiad.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == PLD_OK)
#define FAILS(call, status, words) check(fails_alike(call, status, words), #call, __LINE__)
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { RANKS = 3, HEADER_BYTES = 128, ROWS = 301, COLUMNS = 203, SIZE = ROWS * COLUMNS };

static void check(bool holds, const char *text, int line) {
    if (holds) return;
    fprintf(stderr, "rank %d, line %d: %s\n    last message: %s\n", pld_rank(), line, text,
            pld_error());
    exit(EXIT_FAILURE);
}

static void meet(void) { OK(ranks_agree(PLD_OK)); }

static bool fails_alike(pld_status got, pld_status wanted, const char *words) {
    char own[ERROR_BYTES], first[ERROR_BYTES];
    snprintf(own, sizeof own, "%s", pld_error());
    memcpy(first, own, sizeof own);
    OK(ranks_broadcast(first, sizeof first));
    return got == wanted && strstr(own, words) && strcmp(own, first) == 0;
}

/* Of the counters "rchar" and "wchar", which every read and write of this process adds to. */
static int64_t io_bytes(const char *counter) {
    char text[512] = "";
    FILE *file = fopen("/proc/self/io", "r");
    CHECK(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    const char *at = strstr(text, counter);
    return at ? strtoll(at + strlen(counter) + 1, NULL, 10) : -1;
}

static int count_files(void) {
    meet();
    DIR *folder = opendir(".");
    int count = -2; /* . and .. */
    while (folder && readdir(folder)) count++;
    CHECK(folder && closedir(folder) == 0);
    meet();
    return count;
}

static void put_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void change_a_byte(const char *path, long offset) {
    FILE *file = fopen(path, "r+");
    CHECK(file && fseek(file, offset, SEEK_SET) == 0 && fputc(0xFF, file) >= 0 && !fclose(file));
}

/* Each element is its position in the layout. */
static pld_array counting(pld_array array) {
    pld_copy(pld_dimensions(array) == 2 ? pld_flat(array) : array, pld_index(0));
    return array;
}

static pld_array spread(pld_array array, pld_distribution distribution) {
    OK(pld_wait(pld_distribute(array, &distribution)));
    return array;
}

static double *by_rows(pld_array array) {
    int dimensions = pld_dimensions(array);
    pld_array copy = dimensions < 2 ? pld_vector(PLD_F64, pld_size(array))
                                    : pld_matrix(PLD_F64, pld_extent(array, 0),
                                                 pld_extent(array, 1), PLD_ROW_MAJOR);
    pld_copy(copy, array);
    double *values = malloc(pld_size(copy) * sizeof *values + 1);
    OK(pld_read(values, pld_size(copy) * sizeof *values, copy));
    pld_free(copy);
    return values;
}

static bool same_values(pld_array a, pld_array b) {
    OK(pld_check(a));
    double *left = by_rows(a), *right = by_rows(b);
    bool same = pld_size(a) == pld_size(b) && memcmp(left, right, pld_size(a) * sizeof *left) == 0;
    free(left);
    free(right);
    return same;
}

/* Large enough for several rounds. The parts that are saved differ in size, and one is empty. */
static void a_rank_touches_only_its_part(pld_array x) {
    enum { SLACK = 256 << 10 }; /* the header, and the system's files on free memory */
    spread(counting(x), (pld_distribution){.kind = PLD_BLOCK, .weights = (double[]){1, 0, 3}});
    int64_t before = io_bytes("wchar");
    OK(pld_wait(pld_save("large.npy", x)));
    int64_t extra = io_bytes("wchar") - before - 8 * pld_size(pld_local(x));
    CHECK(extra >= 0 && extra < SLACK);

    before = io_bytes("rchar");
    pld_array back = pld_load("large.npy", NULL);
    extra = io_bytes("rchar") - before - 8 * pld_size(pld_local(back));
    CHECK(extra >= 0 && extra < SLACK);
    CHECK(pld_size(pld_local(back)) > 0 && pld_size(pld_local(back)) < pld_size(x) * 3 / 4);
    pld_counters start, end;
    OK(pld_get_counters(&start));
    OK(pld_wait(pld_save("large.npy", back)));
    OK(pld_get_counters(&end));
    CHECK(end.bytes_sent_to_ranks == start.bytes_sent_to_ranks);
    CHECK(pld_layout_of(back) == pld_layout_of(x) && same_values(back, x));
    pld_free(x);
    pld_free(back);
}

static void views_round_trip(const char *name) {
    static double memory[SIZE];
    pld_array matrix = counting(pld_matrix(PLD_F64, ROWS, COLUMNS, PLD_ROW_MAJOR));
    pld_array wrapped = counting(pld_wrap_vector(PLD_F64, SIZE, memory));
    pld_array sparse = pld_sparse_from_triplets(PLD_F64, ROWS, COLUMNS, 3, (int64_t[]){300, 0, 150},
                                                (int64_t[]){3, 202, 0}, (double[]){0.1, -2, 3});
    pld_array views[] = {
        matrix,
        counting(pld_matrix(PLD_F32, ROWS, COLUMNS, PLD_COLUMN_MAJOR)),
        pld_transposed(matrix),
        pld_block(matrix, 7, 290, 2, 9),
        pld_block(matrix, 7, 290, 2, 2),
        pld_row(matrix, ROWS - 1),
        pld_column(matrix, 3),
        pld_diagonal(matrix),
        pld_strided(pld_flat(matrix), 7),
        pld_slice(wrapped, 3, 3),
        pld_at(wrapped, SIZE - 1),
        pld_as_column(wrapped),
        pld_transposed(pld_as_column(wrapped)),
        pld_block(matrix, 200, 201, 0, COLUMNS),
        pld_block(pld_transposed(matrix), 5, 6, 0, ROWS),
        counting(pld_matrix(PLD_I64, SIZE, 1, PLD_COLUMN_MAJOR)),
        counting(pld_matrix(PLD_I64, 1, SIZE, PLD_ROW_MAJOR)),
        pld_vector(PLD_F32, SIZE),
        counting(pld_vector(PLD_I32, 2)),
        spread(counting(pld_vector(PLD_I64, SIZE)), (pld_distribution){.kind = PLD_COPY}),
        spread(counting(pld_vector(PLD_I32, 99)),
               (pld_distribution){.kind = PLD_SINGLE, .device = RANKS - 1}),
        spread(counting(pld_vector(PLD_I32, 99)),
               (pld_distribution){.kind = PLD_OVERLAP, .radius = 2}),
        sparse,
        pld_transposed(sparse)};
    bool is_exact = strstr(name, ".npy");
    for (int i = 0; i < COUNT(views); i++) {
        pld_save(name, views[i]);
        pld_array back = pld_load(name, NULL);
        check(same_values(back, views[i]), name, i);
        if (is_exact)
            CHECK(pld_type_of(back) == pld_type_of(views[i]) &&
                  pld_dimensions(back) == pld_dimensions(views[i]));
        pld_free(back);
    }
    OK(pld_wait(pld_free(wrapped)));
}

static bool same_bytes(pld_array a, pld_array b, size_t element_bytes) {
    const size_t bytes = pld_size(a) * element_bytes;
    char *both = malloc(2 * bytes);
    OK(pld_read(both, bytes, a));
    OK(pld_read(both + bytes, bytes, b));
    const bool same = pld_type_of(a) == pld_type_of(b) && !memcmp(both, both + bytes, bytes);
    free(both);
    return same;
}

static void tensors_go_by_parts(pld_layout layout) {
    const pld_array waves = pld_tensor(PLD_C64, 3, (int64_t[]){41, 30, 37}, layout),
                    levels = pld_like_as(waves, PLD_U16);
    pld_random_normal(pld_real_part(waves), 1);
    pld_random_normal(pld_imaginary_part(waves), 2);
    pld_random_uniform(levels, 3);
    const pld_array views[] = {waves, pld_permuted(waves, (int[]){1, 2, 0}), pld_pick(waves, 1, 7),
                               levels, pld_new_axis(pld_range(levels, 2, 3, 30, 2), 0)};
    for (int i = 0; i < COUNT(views); i++) {
        pld_save("a.npy", views[i]);
        const pld_array back = pld_load("a.npy", NULL);
        check(pld_dimensions(back) == pld_dimensions(views[i]) &&
                  same_bytes(back, views[i], i < 3 ? 8 : 2),
              "tensor", i);
        pld_free(back);
    }
    /* Only the last rank's part shows that the values need PLD_U64. */
    const pld_array counts = counting(pld_vector(PLD_U64, SIZE));
    pld_save("a.npy", counts);
    CHECK(pld_type_of(pld_load("a.npy", NULL)) == PLD_I64);
    pld_copy(pld_at(counts, SIZE - 1), pld_uint(UINT64_MAX));
    pld_save("a.npy", counts);
    CHECK(same_bytes(pld_load("a.npy", NULL), counts, 8));
}

static void options_apply_to_parts(pld_layout layout) {
    pld_array matrix = counting(pld_matrix(PLD_F64, SIZE, 3, layout));
    pld_save("a.npy", matrix);
    pld_array column = pld_load("a.npy", &(pld_load_options){.type = PLD_I32, .column = "2"});
    CHECK(pld_type_of(column) == PLD_I32 && same_values(column, pld_column(matrix, 2)));
    FAILS(pld_check(pld_load("a.npy", &(pld_load_options){.column = "3"})), PLD_E_FILE,
          "no column \"3\"");

    pld_copy(pld_at(pld_column(matrix, 2), SIZE - 2), pld_real(0.5));
    pld_save("a.npy", matrix);
    FAILS(pld_check(pld_load("a.npy", &(pld_load_options){.type = PLD_I64})), PLD_E_FILE,
          "row 61101, column 2: 0.5");
    FAILS(pld_check(pld_load("a.npy", &(pld_load_options){.type = PLD_I64, .column = "2"})),
          PLD_E_FILE, "element 61101: 0.5");
}

static void streams_go_through_rank_0(void) {
    pld_array keys = counting(pld_vector(PLD_I64, SIZE));
    CHECK(same_values(pld_load("/dev/stdin", NULL), pld_slice(keys, 1, 4)));

    /* Small enough for the pipe to hold, so the save ends before the load begins. */
    int ends[2] = {-1, -1};
    char path[32];
    CHECK(pld_rank() != 0 || pipe(ends) == 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    CHECK(pld_rank() != 0 || symlink(path, "pipe.npy") == 0);
    OK(pld_wait(pld_save("pipe.npy", pld_strided(keys, 200))));
    CHECK(pld_rank() != 0 || close(ends[1]) == 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    CHECK(same_values(pld_load(path, NULL), pld_strided(keys, 200)));
    CHECK(pld_rank() != 0 || (close(ends[0]) == 0 && unlink("pipe.npy") == 0));
}

/* One rank goes to a folder of its own, as if it did not share the file system. */
static void a_file_differs_on_one_rank(int odd) {
    bool is_odd = pld_rank() == odd;
    pld_array x = counting(pld_vector(PLD_I32, SIZE));
    CHECK(!is_odd || mkdir("apart", 0700) == 0);
    meet();
    pld_save("a.npy", x);
    pld_save("apart/a.npy", pld_slice(x, 0, 100));
    pld_save("b.npy", x);
    pld_save("c.npy", pld_slice(x, 0, 9000));
    pld_save("apart/c.npy", pld_slice(x, 1, 9001));
    pld_save("d.npy", x);
    pld_save("apart/d.npy", x);
    pld_save("a.txt", x);
    pld_save("b.txt", pld_slice(x, 100, 102));
    OK(pld_sync());
    int files = count_files();
    CHECK(!is_odd || chdir("apart") == 0);

    FAILS(pld_check(pld_load("b.npy", NULL)), PLD_E_FILE, "b.npy: cannot open it");
    FAILS(pld_check(pld_load("a.txt", NULL)), PLD_E_FILE, "a.txt: cannot open it");
    FAILS(pld_check(pld_load("a.npy", NULL)), PLD_E_FILE, "not the one that rank 0 finds");
    FAILS(pld_check(pld_load("c.npy", NULL)), PLD_E_FILE, "not those that rank 0 finds");
    CHECK(same_values(pld_load("d.npy", NULL), x));
    if (is_odd) change_a_byte("d.npy", HEADER_BYTES + 100001);
    FAILS(pld_check(pld_load("d.npy", NULL)), PLD_E_FILE, "not those that rank 0 finds");
    CHECK(!is_odd || truncate("a.npy", HEADER_BYTES + 8) == 0);
    FAILS(pld_check(pld_load("a.npy", NULL)), PLD_E_FILE, "cut short at byte 136");
    if (is_odd) put_file("b.txt", "100\n10");
    FAILS(pld_check(pld_load("b.txt", NULL)), PLD_E_FILE, odd ? "6 (on rank 2)" : "8 (on rank 1)");
    if (is_odd) put_file("b.txt", "100\n102\n");
    FAILS(pld_check(pld_load("b.txt", NULL)), PLD_E_FILE, "not those that rank 0 finds");
    FAILS(pld_wait(pld_save("b.npy", x)), PLD_E_FILE, "a folder that all ranks share");

    CHECK(!is_odd || (unlink("a.npy") == 0 && unlink("b.txt") == 0 && unlink("c.npy") == 0 &&
                      unlink("d.npy") == 0 && chdir("..") == 0 && rmdir("apart") == 0));
    CHECK(count_files() == files - 1);
}

static void a_failed_save_changes_nothing(const char *name, int full) {
    pld_array x = counting(pld_vector(PLD_I64, SIZE)), old = pld_slice(x, 5, 9);
    OK(pld_wait(pld_save(name, old)));
    int files = count_files();

    struct rlimit before;
    CHECK(getrlimit(RLIMIT_FSIZE, &before) == 0);
    CHECK(pld_rank() != full ||
          setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max}) == 0);
    pld_save(name, x);
    pld_status untold = pld_sync(), told = pld_wait(pld_save(name, x));
    CHECK(setrlimit(RLIMIT_FSIZE, &before) == 0 && untold == PLD_E_FILE);
    FAILS(told, PLD_E_FILE, "cannot write it: File too large");
    OK(pld_sync());

    pld_array marked = pld_like(x);
    pld_add(marked, x, old);
    pld_save(name, marked);
    FAILS(pld_sync(), PLD_E_ARGUMENT, "pld_add");
    FAILS(pld_wait(pld_save(name, marked)), PLD_E_ARGUMENT, "pld_add");
    OK(pld_sync());
    CHECK(count_files() == files && same_values(pld_load(name, NULL), old));
}

/* Only the last rank's tiles are marked, and the others cannot know that when they start. */
static void a_fault_on_one_rank_reaches_all(const char *name) {
    int64_t strikes = pld_rank() == RANKS - 1 ? INT32_MAX : 0;
    pld_array x = counting(pld_vector(PLD_I64, SIZE)), lost = pld_like(x);
    OK(pld_wait(pld_save(name, x)));
    int files = count_files();

    fault_arm(FAULT_LAUNCH, 0, strikes);
    future_settle(pld_add(lost, x, x));
    fault_arm(FAULT_LAUNCH, 0, 0);
    pld_save(name, lost);
    FAILS(pld_sync(), PLD_E_EXECUTION, "pld_add");
    FAILS(pld_wait(pld_save(name, lost)), PLD_E_EXECUTION, "pld_add");
    OK(pld_sync());
    CHECK(count_files() == files && same_values(pld_load(name, NULL), x));

    fault_arm(FAULT_TRANSFER, 0, strikes);
    FAILS(pld_wait(pld_sort(pld_load(name, NULL), PLD_ASCENDING)), PLD_E_TRANSFER, "injected");
    fault_arm(FAULT_TRANSFER, 0, 0);
    OK(pld_sync());
}

int main(void) {
    OK(pld_init(&(pld_config){.cluster = 1, .gpus = PLD_NONE}));
    CHECK(pld_rank_count() == RANKS && pld_device_count() == RANKS);
    a_rank_touches_only_its_part(pld_vector(PLD_I64, 3500017));
    a_rank_touches_only_its_part(pld_matrix(PLD_F64, 1501, 1009, PLD_ROW_MAJOR));
    a_rank_touches_only_its_part(pld_matrix(PLD_F64, 1501, 1009, PLD_COLUMN_MAJOR));
    views_round_trip("a.npy");
    views_round_trip("a.mtx");
    tensors_go_by_parts(PLD_ROW_MAJOR);
    tensors_go_by_parts(PLD_COLUMN_MAJOR);
    options_apply_to_parts(PLD_ROW_MAJOR);
    options_apply_to_parts(PLD_COLUMN_MAJOR);
    streams_go_through_rank_0();
    a_file_differs_on_one_rank(0);
    a_file_differs_on_one_rank(RANKS - 1);
    a_failed_save_changes_nothing("a.npy", 0);
    a_failed_save_changes_nothing("a.npy", RANKS - 1);
    a_failed_save_changes_nothing("a.csv", 0);
    a_fault_on_one_rank_reaches_all("a.npy");
    a_fault_on_one_rank_reaches_all("a.csv");
    OK(pld_shutdown());
    return EXIT_SUCCESS;
}
