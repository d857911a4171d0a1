tests_check_pleiad_SOURCES += tests/stencils.c tests/tasks.c tests/reference/stencil.c
tests_bench_bench_SOURCES += tests/bench/stencils.c
