tests_check_pleiad_SOURCES += tests/graphs.c
tests_bench_bench_SOURCES += tests/bench/graphs.c
