/* What NVRTC makes of a body. None of this needs a GPU. */
#include "codelets/fuse/pass.h"
#include "codelets/fuse/pass_gpu.h"
#include "codelets/jit/jit.h"
#include "codelets/map/elementwise.h"
#include "codelets/map/map.h"
#include "codelets/reduce/reduce.h"
#include "codelets/scan/scan.h"
#include "tests/ops/bodies.h"
#include "tests/ops/functions.h"
#include "tests/reference/ordered.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ARCHITECTURE = 90, FUTURE_ARCHITECTURE = 990 };

static void expect_compiled(pld_status status) {
    if (status) FAIL("%s: %s", pld_status_name(status), kernel_take_reason());
}

static pld_status compile_map(const pld_function *f, int64_t step, int architecture) {
    static _Alignas(16) char memory[16];
    const pld_internal_code *code = &f->pld_code;
    pld_tile tiles[1 + FUNCTION_MOST_OPERANDS];
    for (int i = 0; i <= code->count; i++)
        tiles[i] = (pld_tile){memory, parameter_type(i ? &code->parameters[i - 1] : &code->result),
                              .rows = 100, .columns = 1, .row_stride = step};
    return map_compile(tiles, f, architecture);
}

PLD_FUNCTION(c_only, double, (double, class, const long long *restrict, this), {
    register const long long *restrict template = this;
    _Static_assert(sizeof(long) == 8, "the text class is left as it is");
    struct pair {
        float first, second;
    } pair = {.first = 1, .second = 2};
    const float narrowed[] = {class, NAN};
    __typeof__(class) same = __extension__ class;
    __auto_type twice = 2 * same;
    const double max = 1, all = 2;
    if (twice < 0) goto end;
    _Bool not = __builtin_popcount(3) + __builtin_ctzll(8) + __builtin_clz(1);
    class += not ;
end:
    return max + all + class + narrowed[0] + pair.second + (double)*template + '"';
})

// NOLINTBEGIN(performance-type-promotion-in-math-fn): that is what it tries
PLD_FUNCTION(all_of_math, double, (float, x, int, n), {
    int exponent;
    double whole;
    memcpy(&exponent, &x, sizeof x);
    return acos(n) + atan2(x, n) + cbrt(n) + erf(n) + floor(n) + fmod(x, 2) + hypot(n, 1.5F) +
           ldexp(n, n) + frexp(x, &exponent) + modf(x, &whole) + log1p(n) + fma(x, n, 1) +
           (double)lround(n) + copysign(1, x) + fabs(x) + M_PI + FLT_EPSILON + abs(n);
})
// NOLINTEND(performance-type-promotion-in-math-fn)

START_TEST(bodies_compile) {
    const pld_function *const all[] = {ALL_BODIES, &c_only, &all_of_math};
    use_new_cache();
    for (int i = 0; i < COUNT(all); i++) {
        name_row("%s", all[i]->pld_code.result.name);
        expect_compiled(compile_map(all[i], 1 + i % 2, ARCHITECTURE));
    }
    name_row("a GPU that is newer than NVRTC");
    expect_compiled(compile_map(&same_int, 1, FUTURE_ARCHITECTURE));
    name_row("scans");
    expect_compiled(scan_compile(&compose_i32, ARCHITECTURE));
    expect_compiled(scan_compile(&last_positive_f64, 75));
}
END_TEST

/* x = f(x); x += a x; a row's sum of x; and the sum of all. Every other step makes a pass that
 * is streamed. */
START_TEST(passes_compile) {
    _Alignas(16) static char storage[3];
    const pld_tile x = {storage, .type = PLD_F32, 100, 100, 100, 1}, none = {.type = PLD_I64};
    const pld_tile line = {.type = PLD_F32, 100, 1, 1, 1}, one = {.type = PLD_F32, 1, 1};
    const struct map_argument map = {&scaled_or_infinite};
    const struct elementwise_argument axpy = {ELEMENTWISE_axpy};
    const struct reduce_argument rows = {REDUCE_SUM, .type = PLD_F32, .over = REDUCE_ROWS, 1, true,
                                         true};
    const struct reduce_argument all = {REDUCE_SUM, .type = PLD_F32, .over = REDUCE_WHOLE, 1, true,
                                        true};
    const struct pass_place in_x = {storage, 0}, nowhere = {NULL, 0};
    const struct pass_step steps[] = {
        {&map_kernel, &map, (pld_tile[]){x, x}, (struct pass_place[]){in_x, in_x}, 0},
        {&elementwise_kernel, &axpy, (pld_tile[]){x, x, x, one},
         (struct pass_place[]){in_x, in_x, in_x, nowhere}, 0},
        {&reduce_kernel, &rows, (pld_tile[]){line, none, x},
         (struct pass_place[]){{storage + 1, 0}, nowhere, in_x}, 0},
        {&reduce_kernel, &all, (pld_tile[]){one, none, x},
         (struct pass_place[]){{storage + 2, 0}, nowhere, in_x}, 0}};
    use_new_cache();
    for (int step = 1; step <= 2; step++) {
        struct pass *pass = pass_new();
        for (int i = step - 1; i < COUNT(steps); i += step) EXPECT(pass_add(pass, &steps[i]));
        pass_close(pass, 1);
        struct sweep_launch launch;
        EXPECT(sweep_plan(&launch, pass, pass->has_rows ? SWEEP_MOST_THREADS : 0));
        EXPECT((launch.streamed_cells > 0) == (step == 2));
        expect_compiled(pass_compile(pass, ARCHITECTURE));
        free(pass);
    }
}
END_TEST

static double helper(double x) { return x; }
enum { LIMIT = 3 };
PLD_FUNCTION(calls_a_helper, double, (double, x), { return helper(x); })
static double min(double a, double b) { return fabs(a) < fabs(b) ? a : b; }
PLD_FUNCTION(calls_its_min, double, (double, x), { return min(x, 1); })
PLD_FUNCTION(names_an_enum, double, (double, x), { return x + LIMIT; })
PLD_FUNCTION(declares_its_own, double, (double, x), {
    extern int getpagesize(void); // NOLINT(readability-redundant-declaration)
    return x + getpagesize();
})

START_TEST(a_rejection_names_the_place_and_the_cause) {
    const struct {
        const pld_function *f;
        const char *cause;
    } rows[] = {{&calls_a_helper, "\"helper\" is undefined"},
                {&calls_its_min, "user::min"},
                {&names_an_enum, "\"LIMIT\" is undefined"},
                {&declares_its_own, "getpagesize"}};
    use_new_cache();
    for (int i = 0; i < COUNT(rows); i++) {
        const pld_internal_code *code = &rows[i].f->pld_code;
        char place[200];
        snprintf(place, sizeof place, "functions_compile.c:%d: %s ", code->line, code->result.name);
        name_row("%s", place);
        EXPECT(compile_map(rows[i].f, 1, ARCHITECTURE) == PLD_E_COMPILE);
        const char *why = kernel_take_reason();
        if (!strstr(why, place) || !strstr(why, rows[i].cause)) FAIL("it says: %s", why);
    }
    EXPECT(cached_files(NULL) == 0);
}
END_TEST

static int writes;

static void write_call(struct jit_source *source, const struct jit_request *request) {
    writes++;
    jit_print_code(source, "f", request->codes[0]);
    jit_print(source, "extern \"C\" __global__ void run(double *x) { *x = user::f(*x); }\n");
}

static pld_status compile_call(const pld_internal_code *code, int architecture) {
    return jit_compile(&(struct jit_request){write_call, .codes = {code}}, architecture);
}

static void write_beside_kernel_h(struct jit_source *source, const struct jit_request *request) {
    jit_include(source, "codelets/common/kernel.h");
    write_call(source, request);
}

START_TEST(a_body_sees_no_name_of_the_kernel) {
    pld_internal_code code = names_an_enum.pld_code;
    code.body = "{ return x + TILE_EXTRAS; }";
    use_new_cache();
    EXPECT(jit_compile(&(struct jit_request){write_beside_kernel_h, .codes = {&code}},
                       ARCHITECTURE) == PLD_E_COMPILE);
    EXPECT(strstr(kernel_take_reason(), "\"TILE_EXTRAS\" is undefined"));
}
END_TEST

START_TEST(a_source_is_written_once) {
    use_new_cache();
    writes = 0;
    for (int turn = 0; turn < 3; turn++) {
        expect_compiled(compile_call(&exponential.pld_code, ARCHITECTURE));
        EXPECT(compile_call(&calls_a_helper.pld_code, ARCHITECTURE) == PLD_E_COMPILE);
        EXPECT(strstr(kernel_take_reason(), "helper"));
    }
    EXPECT(writes == 2);
}
END_TEST

/* One address and name throughout, as when a plug-in takes another's place. */
START_TEST(what_differs_has_its_own_entry) {
    pld_internal_code code = doubling_twin()->pld_code;
    use_new_cache();
    expect_compiled(compile_call(&code, ARCHITECTURE));
    code.body = "{ return x * 3; }";
    expect_compiled(compile_call(&code, ARCHITECTURE));
    code.parameters[0].form = PLD_INTERNAL_ELEMENT + PLD_F32;
    expect_compiled(compile_call(&code, ARCHITECTURE));
    expect_compiled(compile_call(&code, 80));
    EXPECT(cached_files(NULL) == 4);
}
END_TEST

/* A function that has moved to another line is new to the memory, and not to the disk. */
static struct stat compile_as_new(pld_internal_code *code) {
    const char *path;
    struct stat about = {0};
    code->line++;
    expect_compiled(compile_call(code, ARCHITECTURE));
    if (cached_files(&path)) EXPECT(cached_files(NULL) == 1 && stat(path, &about) == 0);
    return about;
}

START_TEST(the_disk_saves_a_compile_and_costs_no_more) {
    pld_internal_code code = clipped_root.pld_code;
    code.count = 1, code.body = "{ return x; }";
    const char *path;
    use_new_cache();
    const struct stat first = compile_as_new(&code);
    EXPECT(first.st_size > 0 && compile_as_new(&code).st_ino == first.st_ino);
    EXPECT(cached_files(&path) == 1 && truncate(path, first.st_size / 2) == 0);
    EXPECT(compile_as_new(&code).st_size == first.st_size);
    EXPECT(setenv("XDG_CACHE_HOME", path, 1) == 0); /* a file, so nothing can be made in it */
    compile_as_new(&code);
}
END_TEST

void add_compile_tests(Suite *suite) {
    add_test(suite, bodies_compile);
    add_test(suite, passes_compile);
    add_test(suite, a_rejection_names_the_place_and_the_cause);
    add_test(suite, a_body_sees_no_name_of_the_kernel);
    add_test(suite, a_source_is_written_once);
    add_test(suite, what_differs_has_its_own_entry);
    add_test(suite, the_disk_saves_a_compile_and_costs_no_more);
}
