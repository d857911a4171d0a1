tests_check_pleiad_SOURCES += tests/vectors.c tests/random.c tests/reference/blas1.c
tests_bench_bench_SOURCES += tests/bench/vectors.c
libcore_la_SOURCES += codelets/reduce_grid.h
