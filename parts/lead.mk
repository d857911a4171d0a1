tests_check_pleiad_SOURCES += tests/graphs.c
tests_bench_bench_SOURCES += tests/bench/graphs.c
libcore_la_SOURCES += src/array/graph.h src/array/recording.c src/array/recording.h \
	src/array/replay.c src/array/seal.c src/array/seal.h src/runtime/batch.c src/runtime/batch.h \
	src/runtime/batch_run.c src/runtime/batch_steps.h
