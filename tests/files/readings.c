/* Tables with two readings: each is refused, and the option that the message names settles it. And
 * what pld_save writes has only one reading. */
#include "io/number.h"
#include "tests/files/support.h"

#include <stdio.h>

#define HEADER \
    { .header = 1 }
#define NO_HEADER \
    { .header = PLD_NONE }

static const struct {
    const char *text, *column, *refusal;
    read_options settled;
    const char *expected;
} tables[] = {
    /* The decimal mark is a column's own business. */
    {"m;n\n01.2024;1,250\n",
     "n",
     "line 2, column 1 (\"n\"): \"1,250\" may be thousands",
     {.decimal_mark = ','},
     "f64 1.25"},
    {"m;n\n1.5;1,250\n", NULL, "decimal_mark = '.'", {.decimal_mark = '.'}, "f64 [1.5 1250]"},
    {"a;b\n2,5;12.000\n", "b", "decimal_mark = '.' or ','", {.decimal_mark = ','}, "i64 12000"},
    {"a\tb\n2,5\t12.000\n", "b", "decimal_mark = '.'", {.decimal_mark = '.'}, "f64 12"},
    {"a,b\n2.5,\"12,000\"\n", "b", "decimal_mark = '.'", {.decimal_mark = '.'}, "i64 12000"},

    /* Separators */
    {"depth\n2,5\n3,5\n",
     NULL,
     "line 2: \"2,5\" may be split in two ways; give separator = ',' or separator = '\\n'",
     {.separator = '\n'},
     "f64 2.5 3.5"},
    {"2,5\n3,75\n", NULL, "line 1: \"2,5\" may be split", {.separator = '\n'}, "f64 2.5 3.75"},
    {"2,5\n3,75\n", NULL, "separator = ','", {.named = FORMAT_CSV}, "i64 [2 5; 3 75]"},
    {"depth\n\n2,5\n3,75\n", NULL, "line 3", {.separator = '\n'}, "f64 2.5 3.75"},
    {"1,500.5\n2,250.25\n", NULL, "separator = '\\n'", {.separator = '\n'}, "f64 1500.5 2250.25"},
    {"2,5\n1,05\n", "0", "separator = ','", {.separator = ','}, "i64 2 1"},
    {"1 000,5\n2 500,25\n", NULL, "separator = '\\n'", {.separator = '\n'}, "f64 1000.5 2500.25"},
    {"1\n2\n3,5\n",
     NULL,
     "line 3, column 0: \"3,5\" is not a number unless you give separator",
     {.separator = '\n'},
     "f64 1 2 3.5"},
    {"1x 1,5\n2x 2,5\n",
     "1",
     "separator = ',' or separator = ' '",
     {.separator = ' '},
     "f64 1.5 2.5"},
    {"1\t\t2\n3\t\t4\n", NULL, "separator = '\\t' or", {.separator = ' '}, "i64 [1 2; 3 4]"},

    /* A header or data */
    {"team\t0\t1\nOwls\t5\t6\n", "1",
     "line 1: \"team 0 1\" may be a header or data; give header = 1 or header = PLD_NONE", HEADER,
     "i64 6"},
    {"A,1\nB,2\n", "1", "header = PLD_NONE", NO_HEADER, "i64 1 2"},
    {"0,1\n0.5,0.25\n", NULL, "header = 1", HEADER, "f64 [0.5 0.25]"},
    {"2019,2020\n1.5,-2\n", NULL, "header = 1", HEADER, "f64 [1.5 -2]"},
    {",7,8\n0,5,6\n", "2", "header = 1", HEADER, "i64 6"},
    {"1,x\n2,3\n", "0", "header = PLD_NONE", NO_HEADER, "i64 1 2"},
    {"about 2.5\n1\n", NULL, "line 1: \"about 2.5\" may be a header", NO_HEADER,
     "!is not a number"},
    {"ERR,ERR\n1,2\n", NULL, "line 1: \"ERR,ERR\" may be a header", HEADER, "i64 [1 2]"},
    {"1.5x\n2\n", NULL, "header = 1", HEADER, "i64 2"},
    {"N,$2\nS,3\n", "1", "header = 1", HEADER, "i64 3"},
    {"Title\n\nland,2019\nA,1\n", "1", "skip_lines = N", {.skip_lines = 2, .header = 1}, "i64 1"},

    /* Comments, titles and units */
    {"# time in seconds\n1 2 3\n", "seconds",
     "line 1: \"# time in seconds\" may be a comment or the header; give header = 1", HEADER,
     "i64 3"},
    {"Title\ndepth\n1\n", NULL, "skip_lines = 1", {.skip_lines = 1}, "i64 1"},
    {"a,b\nN,oops\nS,3\n",
     "1",
     "line 2: \"N,oops\" may be a damaged row",
     {.skip_lines = 1},
     "i64 3"},
    {"a,b\nERR,ERR\n1,2\n",
     NULL,
     "line 2: \"ERR,ERR\" may be a damaged row; to skip it, give skip_lines = 2",
     {.skip_lines = 2, .named = FORMAT_CSV},
     "i64 [1 2]"},
    {"m,x\nkg,m\n1,2\n", "m", "header = 1 for units", HEADER, "i64 1"},
    {"Lake depth\nx depth\n1 2\n", "depth", "skip_lines = 1", {.skip_lines = 1}, "i64 2"},
    {"3\n1 2\n3 4\n5 6\n", NULL, "skip_lines = 1", {.skip_lines = 1}, "i64 [1 2; 3 4; 5 6]"},
    {"a,1\nk,n\nb,2\n", "n", "line 1: \"a,1\" does not fit", {.skip_lines = 1}, "i64 2"},
    {"x,y\n1,5,2,-5\n", NULL, "skip_lines = 1", {.skip_lines = 1}, "i64 [1 5 2 -5]"},

    /* The names of rows */
    {"w\th\n1\t10\t\n2\t20\t2.5\n", "w", "line 1: \"w h\" has a name too few; give header = 1",
     HEADER, "i64 10 20"},
    {"site,depth\nN,2,5\n", "depth", "header = 1", HEADER, "i64 5"},
    {",w\n0,10\n1,20\n", NULL, "header = 1", HEADER, "i64 10 20"},
    {"w,h\n1,2,-3\n", NULL, "skip_lines = 1", {.skip_lines = 1}, "i64 [1 2 -3]"},
};

START_TEST(refuses_until_settled) {
    const char *text = tables[_i].text;
    char refusal[200];
    snprintf(refusal, sizeof refusal, "!%s", tables[_i].refusal);
    expect_reading(text, strlen(text), &(read_options){.column = tables[_i].column}, refusal, NULL);
    read_options settled = tables[_i].settled;
    settled.column = tables[_i].column;
    expect_reading(text, strlen(text), &settled, tables[_i].expected, ANY_NOTE);
}
END_TEST

static const struct {
    const char *text;
    read_options options;
    const char *expected, *note;
} stated[] = {
    {"depth\n\n2,5\n3,5\n", {.named = FORMAT_CSV}, .expected = "!may be split in two ways"},
    {"# depth\n2,5\n3,5\n", {.named = FORMAT_CSV}, .expected = "!may be split in two ways"},
    {"# x,y\n2,5\n3,5\n", {.named = FORMAT_CSV}, .expected = "i64 [2 5; 3 5]"},
    {"a;b\n1.250;1\n1.000.000;2\n", {.type = PLD_I32}, .expected = "!decimal_mark = '.' or ','"},
    {"1:2\n3:4\n", {.separator = ':'}, .expected = "i64 [1 2; 3 4]"},
    {"2,5\n3,5\n", {.decimal_mark = ','}, .expected = "f64 2.5 3.5"},
    {"a;b\n1;2,5\n", {.decimal_mark = '.'}, .expected = "!not a number with decimal_mark = '.'"},
    {"2019,2020\n1,2\n", HEADER, .expected = "i64 [1 2]"},
    {"# made today\nx,y\n1,2\n", HEADER, .expected = "i64 [1 2]"},
    {"# x y\n1 2\n3 4\n", HEADER, .expected = "!may be a comment or the header"},
    {"Title\n\nland,2019\nA,1\n", {.header = 1, .column = "1"}, .expected = "!skip_lines = 1"},
    {"Title\nland,2019\nA,1\n", {.header = 1, .column = "1"}, .expected = "!skip_lines = 1"},
    {"x\n1\n", NO_HEADER, .expected = "!line 1, column 0: \"x\" is not a number"},
    {"1\n2\n", {.skip_lines = 2}, "i64", "no values"},
    {"1\n2\n", {.skip_lines = 3}, .expected = "!too few lines"},
    {"a,b\n1,\n,2\n3,4\n", {.column = "b", .skip_missing = true}, "i64 2 4", "skipped 1"},
    {"a,b\n1,\n3,4\n", {.skip_missing = true}, "f64 [1 nan; 3 4]", "as NaN"},
    {"A,1\nB,2\n", {.column = "1", .as_flags = true}, .expected = "!give --header or --no-header"},
};

START_TEST(follows_the_options) {
    expect_reading(stated[_i].text, strlen(stated[_i].text), &stated[_i].options,
                   stated[_i].expected, stated[_i].note);
}
END_TEST

/* Side by side, these look like decimal commas, thousands, years, counts and totals. */
static const char *const saved_cells[][12] = {
    {"0", "1", "2", "3", "-1", "12", "234", "500", "2019", "2020", "-9223372036854775808", "100"},
    {"0.0", "-0.0", "1.0", "1.234", "234.567", "2019.0", "1e+22", "1.234e-05", "nan", "-nan", "inf",
     "-inf"}};

/* The text is made here, so that the test stays true to files that were saved in the past. */
START_TEST(saved_text_reads_back) {
    const bool is_real = _i % 2;
    const char separator = ", \t"[_i / 2];
    const read_options options = {.named =
                                      (file_format[]){FORMAT_CSV, FORMAT_TEXT, FORMAT_TSV}[_i / 2]};
    uint64_t state = _i;
    for (int round = 0; round < 3000; round++) {
        int64_t rows = 1 + round % 4, columns = 1 + round / 4 % 3;
        const char *cells[12];
        char text[400], *end = text;
        for (int i = 0; i < rows * columns; i++) {
            cells[i] = saved_cells[is_real][next_random(&state) % COUNT(saved_cells[0])];
            end += sprintf(end, "%s%c", cells[i], (i + 1) % columns ? separator : '\n');
        }
        contents data;
        io_report report;
        bool same = parse_bytes(&data, text, end - text, &options, &report) && data.rows == rows &&
                    data.columns == columns && report.note_count == 0 &&
                    data.type == (is_real ? PLD_F64 : PLD_I64);
        for (int i = 0; same && i < rows * columns; i++) {
            char again[NUMBER_BYTES];
            *number_print(again, data.type, contents_value(&data, i), true) = '\0';
            same = strcmp(again, cells[i]) == 0;
        }
        if (!same) ck_abort_msg("%s reads differently: %s", text, report.message);
        contents_free(&data);
    }
}
END_TEST

void add_reading_tests(TCase *tests) {
    tcase_add_loop_test(tests, refuses_until_settled, 0, COUNT(tables));
    tcase_add_loop_test(tests, follows_the_options, 0, COUNT(stated));
    tcase_add_loop_test(tests, saved_text_reads_back, 0, 6);
}
