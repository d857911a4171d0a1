/* Text tables as people save them: the right values, or an error that names the place. */
#include "tests/files/support.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEPTHS "f64 2.5 -1.25 1000.5"

static const struct {
    const char *text, *column, *expected, *note;
    pld_type type;
} tables[] = {
    /* Shapes and separators */
    {"3\n1\n2\n", .expected = "i64 3 1 2"},
    {"3\n1.5", .expected = "f64 3 1.5"},
    {"1,2,3\n4,5,6\n", .expected = "i64 [1 2 3; 4 5 6]"},
    {"1,2\n3,-4\n", .expected = "i64 [1 2; 3 -4]"},
    {"1, 2\n3, 4\n", .expected = "i64 [1 2; 3 4]"},
    {"1\t2\n3\t4\n", .expected = "i64 [1 2; 3 4]"},
    {"1;2\n3;4\n", .expected = "i64 [1 2; 3 4]"},
    {"1|2\n3|4\n", .expected = "i64 [1 2; 3 4]"},
    {"  1   2 \n 3 \t4\n", .expected = "i64 [1 2; 3 4]"},
    {"1,2,\n3,4,\n,,\n", .expected = "i64 [1 2; 3 4]"},
    {"\"x\",\"y\"\n\"1\",\"2\"\n\"\",\"\"\n", .expected = "i64 [1 2]"},
    {"x y\n--- ---\n1 2 # first\n\n% later\n3 4\n", .expected = "i64 [1 2; 3 4]"},
    {"1 # one\n2\n", .expected = "i64 1 2"},
    {"", .expected = "i64", .note = "no values"},
    {"x,y\n", "y", .expected = "i64", .note = "no values"},
    {"x,y\n", .expected = "!no row of numbers"},

    /* Numbers */
    {"9007199254740993\n-9223372036854775808\n+7\n",
     .expected = "i64 9007199254740993 -9223372036854775808 7"},
    {"1\n9223372036854775808\n", .expected = "!line 2, column 0: \"9223372036854775808\" does not"},
    {"9007199254740993\n0.5\n", .expected = "!would change its value as f64; add"},
    {"9007199254740993.0\n0.5\n", .expected = "f64 9007199254740992 0.5"},
    {"9007199254740993\nNA\n", .expected = "!would change its value as f64"},
    {"nan\n-Inf\n+infinity\n-0.0\n", .expected = "f64 nan -inf inf -0.0"},
    {"1.5D+02\n1.5-102\n.5\n5.\n1e-999\n", .expected = "f64 150 1.5e-102 0.5 5 0"},
    {"\u22121.5\n", .expected = "f64 -1.5"},
    {"1\n1e999\n", .expected = "!does not fit in f64"},
    {"1\n555-123\n", .expected = "!line 2"},
    {"1\n+-2\n", .expected = "!line 2"},
    {"1\n0x10\n", .expected = "!line 2"},
    {"12.0\n1e3\n9007199254740993.0\n", .type = PLD_I64,
     .expected = "i64 12 1000 9007199254740993"},
    {"1\n1.00000000000000000000001\n", .type = PLD_I64, .expected = "!line 2, column 0"},
    {"1\n2147483648\n", .type = PLD_I32, .expected = "!does not fit in i32"},
    {"nan\n", .type = PLD_I32, .expected = "!does not fit in i32"},
    {"16777217\n", .type = PLD_F32, .expected = "!would change its value as f32"},
    {"9007199254740993\n", .type = PLD_F64, .expected = "!would change its value as f64"},
    {"100000000000000000000\n", .type = PLD_F64, .expected = "f64 1e+20"},
    /* Rounding to double first would give 1. */
    {"1.000000059604644775390626\n", .type = PLD_F32, .expected = "f32 1.0000001"},

    /* Encodings and line ends */
    {"\uFEFFdepth,n\r\n2.5,1\r\n-1.25,2\r\n1000.5,3\r\n\x1A", "depth", .expected = DEPTHS},
    {"depth\r2.5\r-1.25\r\r\n1000.5", "depth", .expected = DEPTHS},
    {"Ort,H\xF6he \x80\nS\xFC\x64,7\n", "H\u00D6HE \u20AC", .expected = "i64 7"},
    {"x,l\xE0\x85\xBB\n1,2\n", "l\u00E0\u2026\u00BB", .expected = "i64 2"}, /* overlong as UTF-8 */
    {"\x1F\x8B\x08", .expected = "!gzip"},
    {"\1\2\3\4\5\6\7\1\2\3", .expected = "!binary"},

    /* Decimal marks and thousands */
    {"site;depth\nN;2,5\nS;-1,25\nO;1.000,5\n", "depth", .expected = DEPTHS, .note = "comma"},
    {"site;depth\nN;2,5\nS;-1,25\nO;1\u00A0000,5\n", "1", .expected = DEPTHS, .note = "comma"},
    {"site,depth\nN,2.5\nS,-1.25\nO,\"1,000.5\"\n", "depth", .expected = DEPTHS},
    {"depth\n2,5\n-1,25\n1000,5\n", "depth", .expected = DEPTHS, .note = "comma"},
    {"depth\n2,5\n3\n", .expected = "f64 2.5 3", .note = "comma"},
    {"1,5 2,5\n3,5 4\n", .expected = "f64 [1.5 2.5; 3.5 4]", .note = "comma"},
    {"1,5 2,5\n3,5 4,5\n", "0", .expected = "f64 1.5 3.5", .note = "comma"},
    {"n\n\"1,234\"\n\"1,234,567\"\n1'000\n", .expected = "i64 1234 1234567 1000"},
    {"n\n2.5\n\"1,234\"\n", .expected = "f64 2.5 1234"},
    {"n\n1.234\n\"1,234\"\n", .expected = "!line 3, column 0 (\"n\"): \"1,234\" may be thousands"},
    {"a;b\n1,250;1\n# 0,5\n2,500;0,5\n", .expected = "!\"1,250\" may be thousands"},
    {"a,b\n1.234,5\n", .expected = "f64 [1.234 5]"},
    {"a;b\n1.5;2\n3;4,5\n",
     .expected = "!\"1.5\" is not a number with the decimal comma of line 3"},
    {"a;b\n1,234E+02;1\n", .expected = "f64 [123.4 1]", .note = "comma"},
    {"a;b\n1.250;1,5\n2.500,5;2\n", .expected = "f64 [1250 1.5; 2500.5 2]", .note = "comma"},
    {"1 500\n2 500\n", .expected = "i64 [1 500; 2 500]"},
    {"1,05\n2,06\n", "1", .expected = "i64 5 6"},
    {"day,hour\n1,05\n", .expected = "i64 [1 5]"},
    {"n\n1,000.5\n2,000\n", "n", .expected = "f64 1000.5 2000"},
    {"a;b\n1;12,34.5\n", "b", .expected = "!is not a number"},

    /* Preambles and headers */
    {"Survey of 2024\n\nx,y\n1,2\n", .expected = "i64 [1 2]", .note = "preamble up to line 2"},
    {"Report,,\n,,\na,b,c\nx,1,2\n", "1", .expected = "i64 1", .note = "preamble"},
    {"Title\n\n1;2\n3;4\n", .expected = "i64 [1 2; 3 4]", .note = "preamble"},
    {"The depth of \"it\n3 Observations\nData: Y\n-----\n5\n6\n", .expected = "i64 5 6",
     .note = "preamble up to line 2"},
    {"On the depth of lakes\nsite depth\nN 2\n", "depth", .expected = "i64 2", .note = "preamble"},
    {"% done,n\n5,6\n", "% done", .expected = "i64 5"},
    {"site, DEPTH \nN,2\n", "depth", .expected = "i64 2"},
    {"x\u00A0,y\n\u00A0 1\u200B,2\n\uFEFF3,4\n\u00A0,5\n", "x", .expected = "f64 1 3 nan",
     .note = "as NaN"},
    {"x,X\n1,2\n", "X", .expected = "i64 2"},
    {"\"a \"\"b\"\"\",c\n1,2\n", "a \"b\"", .expected = "i64 1"},
    {"Body mass\n1\n", "body mass", .expected = "i64 1"},
    {"land,2019,2020\nA,1,2\n", "2020", .expected = "i64 2"},
    {"x,x\n1,2\n", "x", .expected = "!has 2 columns of that name"},
    {"x,y\n1,2\n", "z", .expected = "!no column \"z\"; numbered from 0, they are \"x\", \"y\""},
    {"1,2\n", "2", .expected = "!no column \"2\""},

    /* Cells of text, missing cells and damage */
    {"a,b\n\"x,\ny\",1\n5\" nail,2\n", "b", .expected = "i64 1 2"},
    {"a,b\nx,1\ny,\nz,NA\nw,4\n", "b", .expected = "f64 1 nan nan 4", .note = "2 empty or NA"},
    {"x\nNULL\nNone\n\\N\n-\n?\n#N/A\n1\n", .expected = "f64 nan nan nan nan nan nan 1",
     .note = "as NaN"},
    {"a\tb\tc\n1\t\t3\n4\t5\t6\n", "1", .expected = "f64 nan 5", .note = "as NaN"},
    {"a,b\n1,2\n3,\n", .expected = "f64 [1 2; 3 nan]", .note = "as NaN"},
    {"a,b\n1,2\n,\n\n3,4\n,\n", .expected = "f64 [1 2; nan nan; 3 4]", .note = "as NaN"},
    {"a,b\nN,NA\nS,3\n", "1", .expected = "f64 nan 3", .note = "as NaN"},
    {"a,b\n1,2\n3,\n", .type = PLD_I32, .expected = "!line 3, column 1 (\"b\"): \"\" is missing"},
    {"1,\n3,4\n", .type = PLD_F32, .expected = "f32 [1 nan; 3 4]", .note = "as NaN"},
    {"NA\n1\n", .expected = "f64 nan 1", .note = "as NaN"},
    {"1\n2\nthree\n4\n", .expected = "!line 3, column 0: \"three\" is not a number"},
    {"1\n2\xC2\x9D\x1B[2J\n", .expected = "!line 2, column 0: \"2\?\?\?[2J\" is not"},
    {"1\n2\x9D\n", .expected = "!at byte 3; save it as UTF-8"},
    {"1\n#DIV/0!\n2\n", .expected = "!line 2"},
    {"a,b\n1,x\n2,3\n", .expected = "!line 2, column 1"},
    {"a,b\nN,about 2\nS,3\n", "b", .expected = "!line 2, column 1"},
    {"site,depth\nN,2\n", .expected = "!to read one column, give column"},
    {"id,name\n1,Site 1\n2,Site 2\n", "1", .expected = "!line 2, column 1"},
    {"1;2\n3;-4\n5\n", .expected = "!line 3: \"5\" has 1 cell, but line 1 has 2"},
    {"1\n2\n3 4\n", .expected = "!line 3"},
    {"a,b,c\nN,2,\nO,1,000.5,\n", "b", .expected = "!has 4 cells"},
    {"a,b\nN,\"1", "b", .expected = "!line 2"},
    {"a b\nA 1\nNew York 3\nC 4\n", "1", .expected = "!line 3: \"New York 3\" has 3 cells"},

    /* Units and the names of rows */
    {"t,temp\ns,degC\n1,2.5\n", .expected = "f64 [1 2.5]", .note = "units"},
    {"site,depth\n,m\nN,2\n", "depth", .expected = "i64 2", .note = "units"},
    {"site,depth\n-,m\nN,2\n", "1", .expected = "i64 2", .note = "units"},
    {"depth\n[m]\n2\n", .expected = "i64 2", .note = "units"},
    {"a,b\nkg,m\n1,2\n", .expected = "i64 [1 2]", .note = "units"},
    {"a,b\nm,m\n1,2\n", "b", .expected = "i64 2", .note = "units"},
    {"a,b\n(s),(m/s)\n1,2\n", .expected = "i64 [1 2]", .note = "units"},
    {"a,b\n[Jy],[a.u.]\n1,2\n", .expected = "i64 [1 2]", .note = "units"},
    {"a,b\nSeconds,Jy\n1,2\n", .expected = "i64 [1 2]", .note = "units"},
    {"day,a,b\nyyyy-mm-dd,kg/m^3,\u00B0C\nMay,1,2\n", "b", .expected = "i64 2", .note = "units"},
    {"depth\nm\n2\n", .expected = "i64 2", .note = "units"},
    {"a,b\nERR,ERR\n1,2\n", "b", .expected = "!line 2, column 1 (\"b\"): \"ERR\" is not a"},
    {"a,b\n,timeout\n1,2\n", "1", .expected = "!line 2: \",timeout\" may be a damaged row"},
    {"a,b\nM,M\n1,2\n", .expected = "!line 2"},
    {"a,b\n(null),(null)\n1,2\n", .expected = "!line 2"},
    {"a,b\n5 kg,3 m\n1,2\n", .expected = "!line 2"},
    {"k,a\nBob,m\nAl,2\n", "a", .expected = "!line 2"},
    {"k,a,b\nBob,no data,no data\nAl,1,2\n", "a", .expected = "!line 2"},
    {"\"w\" \"h\"\n\"a\" 10 1\n\"b\" 20 2\n", "w", .expected = "i64 10 20"},
    {"\"w\" \"h\"\n\"1\" 10 1\n\"2\" 20 2\n", .expected = "i64 [10 1; 20 2]"},
    {"\"w\"\n\"1\" 10\n\"2\" 20\n", .expected = "i64 10 20"},
    {"\"\",\"w\",\"h\"\n\"1\",10,1\n\"2\",20,2\n", .expected = "i64 [10 1; 20 2]"},
    {"x\n\"\"\n1\n", .expected = "f64 nan 1", .note = "as NaN"},
    {"w\th\nMazda\t10\t1\n", "h", .expected = "i64 1"},
    {",w\n0,10\n1,20\n", "w", .expected = "i64 10 20"},
    {"w,h\n1,2,\n3,4,\n", "h", .expected = "i64 2 4"},
    {"| w | h |\n|---|---|\n| 1 | 2 |\n", .expected = "i64 [1 2]"},

    /* Comments, notes and totals */
    {"id,n\n7,10\n# checked, twice\n# 8,20\n9,30\n", "n", .expected = "i64 10 30"},
    {"id;n\n7;10\n#NV;20\n", "n", .expected = "i64 10 20"},
    {"n\n10\n#NV\n30\n", .expected = "!line 3, column 0 (\"n\"): \"#NV\" is not a number"},
    {"id,n\n7,10\n#8,20\n9,30\n", "n", .expected = "!line 3: \"#8,20\" may be a comment or a row"},
    {"id,n\n7,10\n\"#8\",20\n9,30\n", "n", .expected = "i64 10 20 30"},
    {"k,n\nwon,10\n% lost,20\n", "n", .expected = "!line 3: \"% lost,20\" may be a comment"},
    {"k,n\n#ff0000,3\nred,1\n", "n", .expected = "!line 2: \"#ff0000,3\" may be a comment"},
    {"k,n\na,1\n\nSource: survey\nEND\n", "n", .expected = "i64 1", .note = "notes"},
    {"k,n\na,1\n,\nSource: survey,\n", "n", .expected = "i64 1", .note = "notes"},
    {"k,n\na,1\n* not final\n", "n", .expected = "i64 1", .note = "notes"},
    {"1 2\n3 4\n\nSource: census of 2020\n", .expected = "i64 [1 2; 3 4]", .note = "notes"},
    {"1\n2\n\nMeasured in May\n", .expected = "i64 1 2", .note = "notes"},
    {"k,n\na,1\nSource: survey\nTaken in May\n", "n", .expected = "i64 1", .note = "notes"},
    {"k,n\na,1\n\nSource: survey, Bureau\n", "n", .expected = "i64 1", .note = "notes"},
    {"x,y\n1,2\nERROR: sensor failed\n", .expected = "!line 3"},
    {"x,y\n1,2\n*** sensor failed ***\n", .expected = "!line 3"},
    {"k,n\na,1\nNew York City\n", "n", .expected = "!line 3"},
    {"k,n\na,1\n# New York City\n", "n", .expected = "i64 1"},
    {"x,y\n1,2\n\nno data,not read\n", .expected = "!line 4"},
    {"1 2 3\n\nERR ERR bad\n", .expected = "!line 3"},
    {"1\n2\n\nno data\n", .expected = "!line 4"},
    {"1\n2\nabout 3\n", .expected = "!line 3"},
    {"1\n2\n\n3 kg\n", .expected = "!line 4"},
    {"k,n\na,1\nb\n", "n", .expected = "!line 3"},
    {"k,n\na,1\n\nNew York,NA\n", "n", .expected = "f64 1 nan", .note = "as NaN"},
    {"k,n\na,1\n\nSource: survey, 2020\n", "n", .expected = "!may be a total or a note"},
    {"a,b\nN,1\nS,2\nTotal,3\n", "b", .expected = "!line 4: \"Total,3\" may be a total"},
    {"k,mm\nSummer,10\nWinter,20\nSum,30\n\nIn mm\n", "mm", .expected = "!line 4: \"Sum,30\" may"},
    {"k,n\na,1\nb,2\nTotal 2024,3\n", "n", .expected = "!may be a total"},
    {"year,n\n2019,1\n2020,2\n,3\n", .expected = "!may be a total"},
    {"year,n\n2019,1\n2020,2\nRazem,3\n", "n", .expected = "!may be a total"},
    {"k,n\nTotal,3\na,1\nb,2\nc,0\nd,0\n", "n", .expected = "!line 2: \"Total,3\" may be a total"},
    {"k,n\na,1\nb,2\nTotal,3\nCount,2\n", "n", .expected = "!line 4: \"Total,3\" may be a total"},
    {"k,n\na,1\nb 2\n", "n", .expected = "!line 3: \"b 2\" has 1 cell"},
    {"x,y\n1,2\n\n3;4\n", .expected = "!line 4: \"3;4\" has 1 cell"},
    {"x,y\n1,2\n3\n", .expected = "!line 3: \"3\" has 1 cell"},
    {"x,y\n1,2\n  #3,4\n", "y", .expected = "!may be a comment or a row"},
    {"x,y\n1,2\n#3,NA\n", "y", .expected = "!may be a comment or a row"},
    {"# depth, in metres\n1,2\n", "depth", .expected = "!may be a comment or the header"},
    {"# made today\n# x,y\n1,2\n", "y", .expected = "i64 2"},
    {"film,n\nUp,1\nHer,2\nTotal Recall,7\n", "n", .expected = "i64 1 2 7"},
    {"op,b\nsum,1\nmax,2\nsum,3\n", "b", .expected = "i64 1 2 3"},
};

static void expect_table(int i) {
    read_options options = {.type = tables[i].type, .column = tables[i].column};
    expect_reading(tables[i].text, strlen(tables[i].text), &options, tables[i].expected,
                   tables[i].note);
}

START_TEST(reads_or_refuses) { expect_table(_i); }
END_TEST

START_TEST(skips_a_page_of_prose) {
    char text[8192], *end = text;
    for (int i = 1; i <= 30; i++)
        end += sprintf(end,
                       "On day %d, the crew (all 4 of them) sounded the lake; it was calm.\n"
                       "Depths are in metres, to within 0.05, and \"N\" means north.\n",
                       i);
    end = stpcpy(end, "\nsite,depth\nN,2.5\nS,-1.25\nO,1000.5\n");
    expect_reading(text, end - text, &(read_options){.column = "depth"}, DEPTHS, "preamble");
}
END_TEST

static const struct {
    const char *text, *expected;
} tridiagonals[] = {
    {"1 2\n3 4\n", "i64 [1 2; 3 4]"},
    {"1 2\n3\n", "f64 [1 2; 3 nan]"},
    {"1,2\n3\n", "f64 [1 2; 3 nan]"},
    {"d,e\n1,2\n3,\n\n", "f64 [1 2; 3 nan]"},
    {" 2\n1 1.5 2\n1 3 0\n", "f64 [1.5 2; 3 nan]"},
    {"1 2 0\n2 1 2\n0 2 1\n", "i64 [1 2 0; 2 1 2; 0 2 1]"},
    {"3\n1 1 2\n2 3 0\n", "!line 1 announces 3 rows, and 2 follow"},
};

START_TEST(reads_tridiagonals) {
    expect_reading(tridiagonals[_i].text, strlen(tridiagonals[_i].text),
                   &(read_options){.tridiagonal = true}, tridiagonals[_i].expected, NULL);
}
END_TEST

START_TEST(reads_utf16) {
    const char latin[] = "\xFCx\ty\r\n1\t2\r\n";
    bool big_endian = _i;
    char wide[2 * sizeof latin] = {0};
    wide[big_endian] = '\xFF';
    wide[!big_endian] = '\xFE';
    for (size_t i = 0; latin[i]; i++) wide[2 + 2 * i + big_endian] = latin[i];
    read_options options = {.column = "\u00FCx"};
    expect_reading(wide, sizeof wide, &options, "i64 1", NULL);
    expect_reading(wide, sizeof wide - 1, &options, "!cut short", NULL);
}
END_TEST

/* What a late row shows must reach the stretches of other threads, and keep its line number. */
START_TEST(joins_stretches) {
    enum { ROWS = 200000 };
    static const char *const last_rows[] = {"7;8", "7;0.5", "7;0,5", "7;x"};
    char *text = malloc((size_t)ROWS * 24), *end = text;
    ck_assert(text);
    for (int i = 0; i < ROWS; i++) end += sprintf(end, i % 1000 ? "%d;-%d\n" : "%d;-%d\n\n", i, i);
    end = stpcpy(end, last_rows[_i]);
    contents data;
    io_report report;
    bool done = parse_bytes(&data, text, end - text, &(read_options){.threads = 5}, &report);
    free(text);
    ck_assert(done == (_i < 3));
    if (!done) {
        ck_assert(strstr(report.message, "line 200201, column 1"));
        return;
    }
    ck_assert(data.type == (_i ? PLD_F64 : PLD_I64) && data.rows == ROWS + 1 && data.columns == 2);
    ck_assert(contents_convert(&data, PLD_F64, &report));
    const double *values = data.values;
    int64_t right = 0;
    for (int64_t i = 0; i < ROWS; i++)
        right += values[2 * i] == (double)i && values[2 * i + 1] == (double)-i;
    ck_assert_int_eq(right, ROWS);
    ck_assert(values[2 * ROWS + 1] == (_i ? 0.5 : 8));
    contents_free(&data);
}
END_TEST

/* The locale is compiled here, since few machines have it. */
START_TEST(ignores_the_locale) {
    char folder[PATH_MAX];
    put_file("source",
             "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    /* Its status says that the other categories are missing. */
    ck_assert(system("localedef -c -i ./source ./commas >/dev/null 2>&1") != -1);
    ck_assert(getcwd(folder, sizeof folder) && setenv("LOCPATH", folder, 1) == 0);
    const bool is_set = setlocale(LC_NUMERIC, "commas");
    unsetenv("LOCPATH"); /* with it, glibc's newlocale leaks */
    if (!is_set) {
        puts("Skipped ignores_the_locale: localedef could not make a locale");
        return;
    }
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    for (int i = 0; i < COUNT(tables); i++) expect_table(i);
    setlocale(LC_NUMERIC, "C");
}
END_TEST

void add_table_tests(TCase *tests) {
    tcase_add_test(tests, ignores_the_locale);
    tcase_add_loop_test(tests, reads_or_refuses, 0, COUNT(tables));
    tcase_add_test(tests, skips_a_page_of_prose);
    tcase_add_loop_test(tests, reads_tridiagonals, 0, COUNT(tridiagonals));
    tcase_add_loop_test(tests, reads_utf16, 0, 2);
    tcase_add_loop_test(tests, joins_stretches, 0, 4);
}
