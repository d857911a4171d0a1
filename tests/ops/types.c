/* The table of element types, against answers that are written out here. */
#include "codelets/common/convert.h"
#include "tests/support/suites.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct {
    pld_type type;
    size_t size;
    bool is_real;
    struct type_names names;
    union element minus_three;
} expected[] = {
    {PLD_I32, 4, false, {"PLD_I32", "int32_t", "i32", "i4"}, {.i32 = -3}},
    {PLD_I64, 8, false, {"PLD_I64", "int64_t", "i64", "i8"}, {.i64 = -3}},
    {PLD_F32, 4, true, {"PLD_F32", "float", "f32", "f4"}, {.f32 = -3}},
    {PLD_F64, 8, true, {"PLD_F64", "double", "f64", "f8"}, {.f64 = -3}},
};

static const pld_type unknown[] = {(pld_type)0, (pld_type)(PLD_U64 + 1), (pld_type)255,
                                   (pld_type)-1};

START_TEST(each_type_has_its_row) {
    for (int i = 0; i < COUNT(expected); i++) {
        const pld_type type = expected[i].type;
        const struct type_names *names = &expected[i].names;
        name_row("%s", names->name);
        EXPECT(type_is_valid(type) && type_size(type) == expected[i].size);
        EXPECT(type_is_real(type) == expected[i].is_real);
        EXPECT(!strcmp(type_name(type), names->name));
        EXPECT(!strcmp(type_short_name(type), names->short_name));
        EXPECT(!strcmp(type_names_of(type).in_c, names->in_c));
        EXPECT(!strcmp(type_names_of(type).npy_code, names->npy_code));
        WITH_TYPE(type, known, EXPECT(known == type));
    }
}
END_TEST

START_TEST(each_type_is_read_and_converted) {
    for (int i = 0; i < COUNT(expected); i++) {
        const pld_type type = expected[i].type;
        name_row("%s", expected[i].names.name);
        char *pair = allocate(2, expected[i].size);
        memcpy(pair + expected[i].size, &expected[i].minus_three, expected[i].size);
        EXPECT(real_at(type, pair, 0) == 0 && real_at(type, pair, 1) == -3);
        EXPECT(integer_at(type, pair, 1) == (expected[i].is_real ? 0 : -3));
        free(pair);
        for (int to = 0; to < COUNT(expected); to++) {
            const union element got = convert(expected[to].type, type, expected[i].minus_three);
            EXPECT(!memcmp(&got, &expected[to].minus_three, expected[to].size));
        }
    }
}
END_TEST

START_TEST(an_unknown_type_passes_for_none) {
    for (int i = 0; i < COUNT(unknown); i++) {
        const pld_type type = unknown[i];
        name_row("type %d", (int)type);
        EXPECT(!type_is_valid(type) && !type_is_real(type) && type_size(type) == 0);
        EXPECT(!strcmp(type_name(type), "no type") && !strcmp(type_short_name(type), "no type"));
        EXPECT(isnan(real_at(type, NULL, 0)) && integer_at(type, NULL, 0) == 0);
        EXPECT(convert(PLD_I64, type, (union element){.i64 = 7}).i64 == 0);
        EXPECT(convert(type, PLD_I64, (union element){.i64 = 7}).i64 == 0);
    }
}
END_TEST

START_TEST(no_kernel_is_chosen_for_an_unknown_type) {
    const pid_t child = fork();
    EXPECT(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        WITH_TYPE(unknown[1], known, _exit((int)known));
    }
    int status = 0;
    EXPECT(waitpid(child, &status, 0) == child);
    EXPECT(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}
END_TEST

void add_type_tests(Suite *suite) {
    add_test(suite, each_type_has_its_row);
    add_test(suite, each_type_is_read_and_converted);
    add_test(suite, an_unknown_type_passes_for_none);
    add_test(suite, no_kernel_is_chosen_for_an_unknown_type);
}
