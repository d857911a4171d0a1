libcore_la_SOURCES += codelets/prefetch.h codelets/random.c codelets/random.h \
	codelets/random_laws.h src/ops/random.c codelets/reduce_grid.h codelets/reduce_vector.c \
	codelets/reduce_vector.h src/ops/blas1.c src/ops/elementwise.h \
	codelets/reduce_short.c codelets/turn.h codelets/turn_typed.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/random_cuda.cu codelets/reduce_dense.cuh codelets/reduce_vector_cuda.cu
tests_bench_bench_SOURCES += tests/bench/vectors_gpu.c
endif
tests_check_pleiad_SOURCES += tests/cases_vectors.c tests/vectors.c \
	tests/random.c tests/reference/blas1.c \
	tests/reference/random.c
tests_bench_bench_SOURCES += tests/bench/vectors.c tests/bench/vectors.h
