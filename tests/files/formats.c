/* Matrix Market and .npy, and the round trip through every format. */
#include "io/peers.h"
#include "tests/files/support.h"

#include <math.h>
#include <stdio.h>

#define MM "%%MatrixMarket matrix "

static const struct {
    const char *text, *expected;
    pld_type type;
} markets[] = {
    {MM "array real general\n% note\n\n2 2\n1.5D+02\n1.5-102\n3\n4\n",
     .expected = "f64 [150 3; 1.5e-102 4]"},
    {"%MatrixMarket MATRIX Array Integer Symmetric\r\n2 2\r\n1\r\n2\r\n3",
     .expected = "i64 [1 2; 2 3]"},
    {MM "array real skew-symmetric\n3 3\n1\n2\n3\n", .expected = "f64 [0 -1 -2; 1 0 -3; 2 3 0]"},
    {MM "array real general\n0 3\n", .expected = "f64 []"},
    {MM "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n",
     .expected = "i64 2x2 {0,0=1 1,0=1 0,1=1}"},
    {MM "coordinate integer skew-symmetric\n2 2 1\n2 1 9007199254740993\n",
     .expected = "i64 2x2 {1,0=9007199254740993 0,1=-9007199254740993}"},
    {MM "coordinate real general\n3 4 0\n", .expected = "f64 3x4 {}"},
    {MM "coordinate real general\n1 1 1\n1 1 0.1\n", "f32 1x1 {0,0=0.1}", PLD_F32},
    {MM "coordinate real general\n1 1 1\n1 1 0.5\n", "!line 3: \"0.5\" would lose", PLD_I32},
    {MM "coordinate integer general\n1 1 1\n1 1 0.5\n", .expected = "!line 3: expected an integer"},
    {MM "coordinate integer skew-symmetric\n2 2 1\n2 1 -2147483648\n", "!the negative", PLD_I32},
    {MM "coordinate integer general\n2 2 3\n1 2 2000000000\n1 1 1\n1 2 2000000000\n",
     "!row 1, column 2 (from 1) does not fit in i32", PLD_I32},
    {MM "coordinate integer symmetric\n2 2 2\n2 1 9223372036854775807\n2 1 1\n",
     .expected = "!does not fit in i64"},
    {MM "coordinate integer skew-symmetric\n2 2 2\n2 1 -2147483647\n2 1 -1\n", "!row 1, column 2",
     PLD_I32},
    {MM "coordinate integer general\n1 1 3\n1 1 9223372036854775807\n1 1 1\n1 1 -2\n",
     .expected = "i64 1x1 {0,0=9223372036854775807 0,0=1 0,0=-2}"},
    {MM "coordinate integer general\n1 2 2\n1 1 2000000000\n1 2 2000000000\n",
     "i32 1x2 {0,0=2000000000 0,1=2000000000}", PLD_I32},
    {MM "coordinate real skew-symmetric\n2 2 1\n1 1 5\n", .expected = "!line 3: the diagonal"},
    {MM "coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5\n", .expected = "!line 4: a symmetric"},
    {MM "coordinate real symmetric\n2 3 0\n", .expected = "!cannot be symmetric"},
    {MM "coordinate complex general\n1 2 2\n1 2 1 2\n1 2 0.5 -3\n",
     .expected = "c128 [0,0 1.5,-1]"},
    {MM "coordinate complex hermitian\n2 2 2\n1 1 5 0\n2 1 1 2\n",
     .expected = "c128 [5,0 1,-2; 1,2 0,0]"},
    {MM "coordinate complex symmetric\n2 2 1\n2 1 1 2\n", "c64 [0,0 1,2; 1,2 0,0]", PLD_C64},
    {MM "array complex hermitian\n2 2\n5 0\n1 2\n7 0\n", .expected = "c128 [5,0 1,-2; 1,2 7,0]"},
    {MM "array complex skew-symmetric\n2 2\n1 2\n", .expected = "c128 [0,0 -1,-2; 1,2 0,0]"},
    {MM "coordinate real hermitian\n2 2 1\n2 1 3\n", .expected = "f64 2x2 {1,0=3 0,1=3}"},
    {MM "coordinate real general\n1 2 1\n1 2 3\n", "c64 [0,0 3,0]", PLD_C64},
    {MM "array complex general\n1 1\n1 2\n", "!its imaginary part", PLD_F64},
    {MM "array complex general\n1 1\n1\n", .expected = "!line 3: expected a value"},
    {MM "array complex hermitian\n1 1\n1 2\n", .expected = "!line 3: the diagonal of a Hermitian"},

    {MM "array integer general\n1 2\n255\n0\n", "u8 [255 0]", PLD_U8},
    {MM "array integer general\n1 1\n256\n", "!line 3", PLD_U8},
    {MM "array integer skew-symmetric\n2 2\n1\n", "!the negative", PLD_U32},
    {MM "coordinate integer general\n1 1 0\n", "!cannot be u16", PLD_U16},
    {MM "coordinate real general\n2 2 1\n3 1 5\n",
     .expected = "!line 3: expected a row from 1 to 2"},
    {MM "coordinate real general\n2 2 1\n1 0 5\n", .expected = "!line 3: expected a column"},
    {MM "coordinate real general\n2 2 1\n1 1\n", .expected = "!line 3: expected a value"},
    {MM "coordinate real general\n2 2 1\n1 1 5 6\n", .expected = "!line 3: expected the end"},
    {MM "coordinate real general\n2 2 2\n1 1 5\n", .expected = "!line 3, after 1 of 2 entries"},
    {MM "coordinate real general\n2 2 1\n1 1 5\n2 2 5\n", .expected = "!line 4: there are more"},
    {MM "coordinate real general\n2 2 1000000000000000\n1 1 5\n", .expected = "!line 2 claims"},
    {MM "coordinate real general\n1000000000000000 1 0\n", .expected = "!line 2: a matrix of"},
    {MM "array real general\n40000000 25000000\n1\n", .expected = "!line 2 claims"},
    {MM "array real general\n-1 2\n", .expected = "!line 2: expected the number of rows"},
    {MM "array real general\n", .expected = "!cut short"},
};

START_TEST(reads_matrix_market) {
    expect_reading(markets[_i].text, strlen(markets[_i].text),
                   &(read_options){.type = markets[_i].type}, markets[_i].expected, NULL);
}
END_TEST

#define BYTES(literal) literal, sizeof(literal) - 1

static const struct {
    const char *descr, *order, *shape, *elements;
    size_t size;
    const char *expected, *column;
    pld_type type;
} numpys[] = {
    {"'<i4'", "False", "2,", BYTES("\1\0\0\0\xFF\xFF\xFF\xFF"), .expected = "i32 1 -1"},
    {"'>i8'", "False", "", BYTES("\0\x20\0\0\0\0\0\1"), .expected = "i64 (9007199254740993)"},
    {"'>f8'", "False", "1L,", BYTES("\x3F\xF8\0\0\0\0\0\0"), .expected = "f64 1.5"},
    {"'>f4'", "False", "1,", BYTES("\xBF\xC0\0\0"), .expected = "f32 -1.5"},
    {"'|i1'", "False", "2, 2", BYTES("\1\2\3\xFC"), .expected = "i32 [1 2; 3 -4]"},
    {"'|u1'", "True", "2, 2", BYTES("\1\2\3\xFC"), .expected = "i32 [1 3; 2 252]"},
    {"'|u1'", "True", "2, 2", BYTES("\1\2\3\4"), .expected = "i32 3 4", .column = "1"},
    {"'|u1'", "True", "2, 2", BYTES("\1\2\3\4"), .expected = "!no column \"2\"", .column = "2"},
    {"'|b1'", "False", "2,", BYTES("\1\0"), .expected = "i32 1 0"},
    {"'>i2'", "False", "1,", BYTES("\x80\0"), .expected = "i32 -32768"},
    {"'<u4'", "False", "1,", BYTES("\xFF\xFF\xFF\xFF"), .expected = "i64 4294967295"},
    {"'>f2'", "False", "4,", BYTES("\xBE\0\0\1\x7C\0\x7E\0"),
     .expected = "f32 -1.5 5.9604645e-08 inf nan"},
    {"'<f8'", "False", "0, 3", BYTES(""), .expected = "f64 []"},
    {"'>u8'", "False", "1,", BYTES("\x80\0\0\0\0\0\0\0"), .expected = "u64 9223372036854775808"},
    {"'>u8'", "False", "1,", BYTES("\x80\0\0\0\0\0\0\0"), .type = PLD_I64,
     .expected = "!does not fit in i64"},
    {"'>u8'", "False", "1,", BYTES("\0\0\0\0\0\0\0\7"), .expected = "i64 7"},
    {"'>u2'", "False", "1,", BYTES("\xFF\xFE"), .type = PLD_U16, .expected = "u16 65534"},
    {"'|i1'", "False", "1,", BYTES("\xFF"), .type = PLD_U8, .expected = "!does not fit in u8"},
    {"'>i4'", "False", "1,", BYTES("\1\0\0\1"), .type = PLD_F64, .expected = "f64 16777217"},
    {"'>i4'", "False", "1,", BYTES("\1\0\0\1"), .type = PLD_F32,
     .expected = "!element 0: 16777217"},
    {"'>i8'", "False", "1,", BYTES("\0\0\0\1\0\0\0\0"), .type = PLD_I32, .expected = "!fit in i32"},
    {"'>f2'", "False", "1, 2", BYTES("\x3C\0\x3E\0"), .type = PLD_I64,
     .expected = "!row 0, column 1: 1.5 would lose its fraction"},
    {"'|i1'", "False", "2, 1, 2", BYTES("\1\2\3\xFC"), .expected = "i32 2x1x2 C 1 2 3 -4"},
    {"'|u1'", "True", "1, 2, 1, 2", BYTES("\1\2\3\xFC"), .expected = "u8 1x2x1x2 F 1 2 3 252"},
    {"'<f4'", "False", "3, 0, 2", BYTES(""), .expected = "f32 3x0x2 C"},
    {"'|i1'", "False", "2, 1, 1", BYTES("\1\2"), .expected = "!from a tensor", .column = "0"},
    {"'|i1'", "False", "1, 1, 1, 1, 1", BYTES("\1"), .expected = "!5 dimensions"},
    {"'|i1'", "False", "65536, 65536, 65536, 65536", BYTES(""), .expected = "!cut short at byte"},
    {"'>c8'", "False", "1,", BYTES("\xBF\xC0\0\0\x40\0\0\0"), .expected = "c64 -1.5,2"},
    {"'>c8'", "False", "1,", BYTES("\xBF\xC0\0\0\x40\0\0\0"), .type = PLD_C128,
     .expected = "c128 -1.5,2"},
    {"'>c8'", "False", "1,", BYTES("\xBF\xC0\0\0\x40\0\0\0"), .type = PLD_F32,
     .expected = "!its imaginary part"},
    {"'>f4'", "False", "1,", BYTES("\xBF\xC0\0\0"), .type = PLD_C64, .expected = "c64 -1.5,0"},
    {"'|O'", "False", "0,", BYTES(""), .expected = "!objects"},
    {"[('x', '<f8')]", "False", "0,", BYTES(""), .expected = "!structured"},
    {"'<f8'", "False", "1000000000000000,", BYTES("\1"), .expected = "!cut short at byte"},
    {"'<f8'", "False", "4294967296, 4294967296", BYTES(""), .expected = "!cut short at byte"},
    {"'|i1'", "False", "1,", BYTES("\1\2"), .expected = "!1 more byte"},
    {"'|i1'", "False", "-1,", BYTES(""), .expected = "!damaged at byte"},
};

START_TEST(reads_npy) {
    char header[128], file[256];
    snprintf(header, sizeof header, "{'descr': %s, 'fortran_order': %s, 'shape': (%s)}\n",
             numpys[_i].descr, numpys[_i].order, numpys[_i].shape);
    read_options options = {.type = numpys[_i].type, .column = numpys[_i].column};
    for (int version = 1; version <= 3; version++) {
        size_t size = make_npy(file, version, header, numpys[_i].elements, numpys[_i].size);
        expect_reading(file, size, &options, numpys[_i].expected, NULL);
        while (*numpys[_i].expected != '!' && --size >= strlen(NPY_MAGIC))
            expect_reading(file, size, &options, "!cut short at byte", NULL);
    }
}
END_TEST

START_TEST(names_must_tell_the_truth) {
    const char *path = _i ? "a.mtx" : "a.NPY";
    put_file(path, "1 2 3 4 5 6 7\n");
    contents data;
    io_report report = {0};
    ck_assert(!peers_read(&data, NULL, path, READ_BY_FIRST, &(read_options){0}, &report));
    ck_assert(strstr(report.message, _i ? "%%MatrixMarket" : ".npy"));
}
END_TEST

static const char *const names[] = {"a.npy", "a.mtx", "a.csv", "a.tsv", "a.txt"};

enum { TYPES = PLD_U64 };

/* Random bit patterns, in enough rows for several threads. Text keeps no NaN's payload. */
START_TEST(round_trips) {
    const char *path = names[_i / TYPES];
    const pld_type type = (pld_type)(PLD_I32 + _i % TYPES), part = type_of_parts(type);
    contents data = contents_dense(type, 2, 30000, 3), back;
    data.layout = _i % 3 ? PLD_ROW_MAJOR : PLD_COLUMN_MAJOR;
    io_report report = {0};
    if (!formats_can_hold(format_of(path), type, 2, &report)) {
        ck_assert(type_is_complex(type) && _i >= 2 * TYPES);
        return;
    }
    ck_assert(contents_allocate(&data, false, &report));
    const size_t bytes = type_size(type);
    uint64_t state = _i;
    for (size_t at = 0; at < contents_bytes(&data); at += type_size(part)) {
        void *value = (char *)data.values + at;
        do {
            memcpy(value, &(uint64_t){next_random(&state)}, type_size(part));
        } while (type_is_real(part) && isnan(real_at(part, value, 0)));
    }
    ck_assert(formats_write(path, format_of(path), &data, 3, &report));
    const bool is_recorded = !type_is_unsigned(type) && (_i < TYPES || type_size(part) == 8);
    read_options options = {.type = is_recorded ? 0 : type, .threads = 3};
    ck_assert_msg(peers_read(&back, NULL, path, READ_BY_FIRST, &options, &report), "%s",
                  report.message);
    ck_assert(back.type == data.type && back.rows == data.rows && back.columns == data.columns);
    int64_t same = 0;
    for (int64_t i = 0; i < data.count; i++)
        same += !memcmp(contents_at(&data, i / 3, i % 3), contents_at(&back, i / 3, i % 3), bytes);
    ck_assert_int_eq(same, data.count);
    ck_assert_int_eq(report.note_count, 0);
    contents_free(&data);
    contents_free(&back);
}
END_TEST

START_TEST(whole_reals_stay_real) {
    contents data = contents_dense(PLD_F64, 1, 6, 1);
    data.values = (double[]){3, -0.0, 1e5, 1e22, -INFINITY, -NAN};
    ck_assert(formats_write("a.txt", FORMAT_TEXT, &data, 1, &(io_report){0}));
    ck_assert_str_eq(file_text("a.txt"), "3.0\n-0.0\n100000.0\n1e+22\n-inf\n-nan\n");
}
END_TEST

void add_format_tests(TCase *tests) {
    tcase_add_loop_test(tests, reads_matrix_market, 0, COUNT(markets));
    tcase_add_loop_test(tests, reads_npy, 0, COUNT(numpys));
    tcase_add_loop_test(tests, names_must_tell_the_truth, 0, 2);
    tcase_add_loop_test(tests, round_trips, 0, TYPES * COUNT(names));
    tcase_add_test(tests, whole_reals_stay_real);
}
