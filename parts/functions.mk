tests_check_pleiad_SOURCES += tests/functions.c tests/scans.c tests/reference/map.c tests/reference/scan.c
tests_bench_bench_SOURCES += tests/bench/functions.c
