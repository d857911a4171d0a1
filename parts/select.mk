tests_check_pleiad_SOURCES += tests/selection.c tests/reference/select.c
tests_bench_bench_SOURCES += tests/bench/selection.c
