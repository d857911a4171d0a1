libcore_la_SOURCES += codelets/reducer.c codelets/reducer.h src/ops/reducer.c
tests_check_pleiad_SOURCES += tests/reducers.c tests/reference/map_reduce.c
tests_bench_bench_SOURCES += tests/bench/reducers.c
