tests_check_pleiad_SOURCES += tests/graphs.c
tests_bench_bench_SOURCES += tests/bench/graphs.c
libcore_la_SOURCES += src/array/graph.h src/array/recording.c src/array/recording.h \
	src/array/replay.c src/array/seal.c src/array/seal.h src/runtime/batch.c src/runtime/batch.h \
	src/runtime/batch_run.c src/runtime/batch_steps.h
tests_bench_bench_SOURCES += tests/bench/peers.c tests/bench/growth.c
EXTRA_DIST += tests/bench/peers.py
if HAVE_CUDA
tests_bench_bench_SOURCES += tests/bench/graphs.h tests/bench/graphs_by_hand.c
tests_bench_bench_LDADD += libcore.la -lcublas
endif
