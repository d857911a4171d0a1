/* pld_load and pld_save. */
#include "tests/files/support.h"

#include <math.h>
#include <pleiad.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define OK(call) expect_status(call, PLD_OK, "", __LINE__)
#define FAILS(call, status, words) expect_status(call, status, words, __LINE__)

static void expect_status(pld_status got, pld_status wanted, const char *words, int line) {
    ck_assert_msg(got == wanted && strstr(pld_error(), words), "line %d: %s: %s", line,
                  pld_status_name(got), pld_error());
}

/* Small tiles, so that every array has several. */
static void start(void) { OK(pld_init(&(pld_config){.gpus = PLD_NONE, .tile_bytes = 64})); }

static pld_array counting_matrix(pld_layout layout) {
    double values[7 * 5];
    for (int i = 0; i < COUNT(values); i++) values[i] = i / 3.0;
    pld_array matrix = pld_matrix(PLD_F64, 7, 5, layout);
    OK(pld_write(matrix, values, sizeof values));
    return matrix;
}

/* Reads a vector or a matrix of any kind by rows. */
static size_t read_by_rows(double *to, pld_array array) {
    pld_array copy = pld_dimensions(array) < 2 ? pld_vector(PLD_F64, pld_size(array))
                                               : pld_matrix(PLD_F64, pld_extent(array, 0),
                                                            pld_extent(array, 1), PLD_ROW_MAJOR);
    pld_copy(copy, array);
    size_t bytes = pld_size(copy) * sizeof *to;
    OK(pld_read(to, bytes, copy));
    return bytes;
}

static const char *const names[] = {"a.npy", "a.mtx", "a.csv", "a.txt"};

START_TEST(views_round_trip) {
    start();
    pld_array matrix = counting_matrix(PLD_ROW_MAJOR);
    pld_array sparse = pld_sparse_from_triplets(PLD_F64, 3, 4, 3, (int64_t[]){2, 0, 2},
                                                (int64_t[]){3, 1, 0}, (double[]){0.1, -2, 3});
    pld_array views[] = {matrix,
                         counting_matrix(PLD_COLUMN_MAJOR),
                         pld_transposed(matrix),
                         pld_block(matrix, 1, 6, 2, 4),
                         pld_column(matrix, 3),
                         pld_strided(pld_flat(matrix), 4),
                         pld_slice(pld_flat(matrix), 3, 3),
                         pld_at(pld_flat(matrix), 20),
                         sparse,
                         pld_transposed(sparse),
                         pld_with_zeros(sparse)};
    for (int i = 0; i < COUNT(views); i++) {
        pld_save(names[_i], views[i]);
        pld_array back = pld_load(names[_i], NULL);
        OK(pld_check(back));
        double saved[35], loaded[35];
        size_t bytes = read_by_rows(saved, views[i]);
        ck_assert_msg(read_by_rows(loaded, back) == bytes && memcmp(saved, loaded, bytes) == 0,
                      "view %d differs", i);
        if (_i == 0 || pld_dimensions(views[i]) == 2) {
            ck_assert_int_eq(pld_dimensions(back), pld_dimensions(views[i]));
            ck_assert_int_eq(pld_extent(back, 0), pld_extent(views[i], 0));
        }
    }
    OK(pld_shutdown());
}
END_TEST

START_TEST(tensors_round_trip) {
    start();
    const pld_type type = (pld_type)(PLD_I32 + _i / 2);
    const pld_array all =
        pld_tensor(type, 4, (int64_t[]){5, 3, 4, 2}, _i % 2 ? PLD_ROW_MAJOR : PLD_COLUMN_MAJOR);
    pld_copy(pld_reshaped(all, 1, &(int64_t){pld_size(all)}), pld_index(0));
    if (type == PLD_C64 || type == PLD_C128) pld_copy(pld_imaginary_part(all), pld_index(2));
    const pld_array views[] = {all, pld_pick(all, 1, 2), pld_permuted(all, (int[]){2, 0, 3, 1}),
                               pld_range(all, 2, 1, 4, 2), pld_range(all, 1, 1, 1, 1)};
    for (int i = 0; i < COUNT(views); i++) {
        pld_save("a.npy", views[i]);
        const pld_array back = pld_load("a.npy", NULL);
        OK(pld_check(back));
        ck_assert(pld_type_of(back) == type && pld_layout_of(back) == pld_layout_of(views[i]));
        for (int axis = 0; axis < pld_dimensions(views[i]); axis++)
            ck_assert_int_eq(pld_extent(back, axis), pld_extent(views[i], axis));
        char saved[120 * 16], loaded[sizeof saved];
        const size_t bytes = pld_size(back) * type_size(type);
        OK(pld_read(saved, bytes, views[i]));
        OK(pld_read(loaded, bytes, back));
        ck_assert_msg(!memcmp(saved, loaded, bytes), "view %d differs", i);
    }
    FAILS(pld_wait(pld_save("a.mtx", all)), PLD_E_ARGUMENT, "only a .npy file holds 4 dimensions");
    FAILS(pld_wait(pld_save("a.csv", pld_vector(PLD_C64, 2))), PLD_E_ARGUMENT, "complex numbers");
    OK(pld_shutdown());
}
END_TEST

/* Text has no place for the shape of nothing. */
START_TEST(empty_arrays_round_trip) {
    start();
    for (int64_t rows = 0; rows <= 3; rows += 3) {
        pld_save(names[_i], pld_matrix(PLD_F64, rows, 3 - rows, PLD_ROW_MAJOR));
        pld_array back = pld_load(names[_i], NULL);
        OK(pld_check(back));
        ck_assert(pld_size(back) == 0 && pld_extent(back, 0) == (_i < 2 ? rows : 0));
    }
    OK(pld_shutdown());
}
END_TEST

START_TEST(sparse_stays_sparse) {
    start();
    put_file("a.mtx",
             "%%MatrixMarket matrix coordinate integer general\n2 3 3\n2 3 5\n1 2 7\n2 3 1\n");
    pld_array sparse = pld_load("a.mtx", NULL);
    OK(pld_wait(pld_save("b.mtx", pld_transposed(sparse))));
    ck_assert_str_eq(file_text("b.mtx"),
                     "%%MatrixMarket matrix coordinate integer general\n3 2 2\n2 1 7\n3 2 6\n");
    OK(pld_shutdown());
}
END_TEST

START_TEST(options_choose_column_and_type) {
    start();
    put_file("a.csv", "site,depth\nN,2\nS,NA\nO,5\n");
    pld_load_options options = {.type = PLD_F32, .column = "depth"};
    float got[3];
    OK(pld_read(got, sizeof got, pld_load("a.csv", &options)));
    ck_assert(got[0] == 2 && isnan(got[1]) && got[2] == 5);
    options.skip_missing = 1;
    OK(pld_read(got, 2 * sizeof *got, pld_load("a.csv", &options)));
    ck_assert(got[0] == 2 && got[1] == 5);
    FAILS(pld_check(pld_load("a.csv", &(pld_load_options){.type = PLD_I64, .column = "depth"})),
          PLD_E_FILE, "skip_missing = 1");

    put_file("b.txt", "0\n1:2\n3:1,250\n");
    options = (pld_load_options){
        .type = PLD_F32, .skip_lines = 1, .header = 1, .separator = ':', .decimal_mark = ','};
    OK(pld_read(got, 2 * sizeof *got, pld_load("b.txt", &options)));
    ck_assert(got[0] == 3 && got[1] == 1.25F);
    OK(pld_shutdown());
}
END_TEST

/* The first save cannot start until the release. The second could, and must not overtake it. */
START_TEST(saves_keep_their_order) {
    start();
    int32_t held_value = 1;
    pld_array held = pld_wrap_vector(PLD_I32, 1, &held_value), other = pld_vector(PLD_I32, 1);
    OK(pld_acquire(held, PLD_READ_WRITE));
    ck_assert(mkdir("d", 0700) == 0 && symlink("a.txt", "link") == 0);
    pld_save("a.txt", held);
    pld_copy(other, pld_int(2));
    pld_future second = pld_save("d/../link", other);
    pld_copy(other, pld_int(3));

    pld_save("b.txt", other);
    OK(pld_check(pld_load("b.txt", NULL)));
    ck_assert(!pld_ready(second) && chdir("d") == 0);
    OK(pld_release(held));
    int64_t got = 0;
    OK(pld_read_int(&got, pld_at(pld_load("../a.txt", NULL), 0)));
    ck_assert_int_eq(got, 2);
    OK(pld_shutdown());
}
END_TEST

START_TEST(refuses_bad_calls) {
    put_file("a.txt", "1\nx\n");
    FAILS(pld_check(pld_load("a.txt", NULL)), PLD_E_CONFIG, "pld_init");
    start();
    pld_array x = pld_vector(PLD_I32, 2);
    FAILS(pld_check(pld_load(NULL, NULL)), PLD_E_ARGUMENT, "path");
    FAILS(pld_check(pld_load("a.txt", &(pld_load_options){.reserved[3] = 1})), PLD_E_ARGUMENT,
          "reserved[3]");
    const pld_load_options bad[] = {{.skip_missing = 2},
                                    {.skip_lines = -1},
                                    {.header = 2},
                                    {.separator = '5'},
                                    {.decimal_mark = ';'}};
    const char *const fields[] = {"skip_missing", "skip_lines", "header", "separator",
                                  "decimal_mark"};
    for (int i = 0; i < COUNT(bad); i++)
        FAILS(pld_check(pld_load("a.txt", &bad[i])), PLD_E_ARGUMENT, fields[i]);
    FAILS(pld_check(pld_load("a.txt", &(pld_load_options){.type = (pld_type)99})), PLD_E_ARGUMENT,
          "type");
    FAILS(pld_check(pld_load("absent", NULL)), PLD_E_FILE, "pld_load: absent: cannot open it");
    FAILS(pld_wait(pld_save(NULL, x)), PLD_E_ARGUMENT, "path");
    FAILS(pld_wait(pld_save("a.xlsx", x)), PLD_E_ARGUMENT, "a.xlsx");
    FAILS(pld_wait(pld_save("absent/a.npy", x)), PLD_E_FILE, "pld_save: absent/a.npy");
    FAILS(pld_wait(pld_save(".", x)), PLD_E_FILE, "pld_save: .: cannot write it");
    ck_assert_str_eq(pld_error(), "pld_save: .: cannot write it: Is a directory");

    /* A failure reaches the save with its first cause, and the old file stays. */
    FAILS(pld_wait(pld_save("a.txt", pld_load("a.txt", NULL))), PLD_E_FILE, "a.txt: line 2");
    pld_add(x, x, pld_vector(PLD_I32, 3));
    FAILS(pld_wait(pld_save("a.txt", x)), PLD_E_ARGUMENT, "pld_add");
    ck_assert_str_eq(file_text("a.txt"), "1\nx\n");
    ck_assert_int_eq(count_files(), 1);
    OK(pld_shutdown());
}
END_TEST

START_TEST(a_dropped_save_is_finished_or_reported) {
    start();
    pld_save("a.txt", pld_vector(PLD_I32, 1));
    pld_save(".", pld_vector(PLD_I32, 1));
    FAILS(pld_shutdown(), PLD_E_FILE, "pld_save");
    ck_assert_str_eq(file_text("a.txt"), "0\n");
    start();
    OK(pld_check(pld_load("a.txt", NULL)));
    OK(pld_shutdown());
}
END_TEST

/* The save could not start before the release, and yet its failure is known at once. */
START_TEST(a_hopeless_save_fails_in_the_call) {
    start();
    int32_t value = 1;
    pld_array held = pld_wrap_vector(PLD_I32, 1, &value);
    OK(pld_acquire(held, PLD_READ_WRITE));
    put_file("a.txt", "old");
    ck_assert(chmod("a.txt", 0400) == 0 && mkdir("d", 0500) == 0);
    FAILS(pld_wait_for(pld_save("absent/a.txt", held), 0), PLD_E_FILE, "No such file");
    FAILS(pld_wait_for(pld_save(".", held), 0), PLD_E_FILE, "Is a directory");
    if (access("d", W_OK) != 0) { /* root may write anywhere */
        FAILS(pld_wait_for(pld_save("a.txt", held), 0), PLD_E_FILE, "Permission denied");
        FAILS(pld_wait_for(pld_save("d/a.txt", held), 0), PLD_E_FILE, "Permission denied");
    }
    OK(pld_shutdown());
}
END_TEST

static void *acquire(void *array) {
    pld_acquire(*(pld_array *)array, PLD_READ_WRITE);
    return NULL;
}

START_TEST(exit_releases_what_its_saves_wait_for) {
    put_file("theirs.txt", "old");
    if (fork() == 0) {
        static int32_t values[2];
        start();
        pld_array own = pld_wrap_vector(PLD_I32, 1, values), twice = pld_vector(PLD_I32, 1);
        pld_array theirs = pld_wrap_vector(PLD_I32, 1, values + 1);
        pthread_t thread;
        if (!pthread_create(&thread, NULL, acquire, &theirs)) pthread_join(thread, NULL);
        acquire(&own);
        pld_add(twice, own, own);
        pld_save("own.txt", twice);
        pld_save("theirs.txt", theirs);
        values[0] = 21;
        exit(EXIT_SUCCESS);
    }
    int status;
    ck_assert(wait(&status) > 0 && status == 0);
    ck_assert_str_eq(file_text("own.txt"), "42\n");
    ck_assert_str_eq(file_text("theirs.txt"), "old");
}
END_TEST

void add_array_tests(TCase *tests) {
    tcase_add_loop_test(tests, views_round_trip, 0, COUNT(names));
    tcase_add_loop_test(tests, tensors_round_trip, 0, 2 * PLD_U64);
    tcase_add_loop_test(tests, empty_arrays_round_trip, 0, COUNT(names));
    tcase_add_test(tests, sparse_stays_sparse);
    tcase_add_test(tests, options_choose_column_and_type);
    tcase_add_test(tests, saves_keep_their_order);
    tcase_add_test(tests, refuses_bad_calls);
    tcase_add_test(tests, a_hopeless_save_fails_in_the_call);
    tcase_add_test(tests, exit_releases_what_its_saves_wait_for);
    tcase_add_test(tests, a_dropped_save_is_finished_or_reported);
}
