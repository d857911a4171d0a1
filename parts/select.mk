libcore_la_SOURCES += codelets/compact.c codelets/compact.h codelets/gather.c codelets/gather.h \
	codelets/join.c codelets/join.h codelets/sort_keys.h codelets/sort_pairs.h codelets/words.h \
	src/array/compact.c src/array/compact.h src/array/gather.c src/array/gather.h \
	src/array/runs.c src/array/runs.h src/ops/select.c
if HAVE_CUDA
libcore_la_SOURCES += codelets/compact_cuda.cu codelets/gather_cuda.cu codelets/sort_sweep.cuh
endif
tests_check_pleiad_SOURCES += tests/pairs.c tests/selection.c tests/selection.h \
	tests/reference/select.c
tests_bench_bench_SOURCES += tests/bench/selection.c tests/bench/selection.h \
	tests/bench/sort_pairs.c
if HAVE_CUDA
tests_bench_bench_SOURCES += tests/bench/selection_cuda.cu
endif
noinst_PROGRAMS += examples/ranking
TESTS += examples/ranking
examples_ranking_LDADD = libpleiad.la -lm
