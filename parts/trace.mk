tests_bench_bench_SOURCES += tests/bench/trace.c
libcore_la_SOURCES += src/runtime/trace.c src/runtime/trace.h
