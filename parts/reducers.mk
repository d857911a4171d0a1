libcore_la_SOURCES += codelets/map_reduce.c codelets/map_reduce.h codelets/reducer.c \
	codelets/reducer.h codelets/reducer_cpu.c codelets/reducer_cpu.h codelets/reducer_sparse.c \
	codelets/scatter_cpu.h codelets/scatter_funnel.c \
	src/ops/map_reduce.c src/ops/reduce.h src/ops/reducer.c
if HAVE_CUDA
libcore_la_SOURCES += codelets/map_reduce_cuda.c codelets/reducer_jit.c codelets/reducer_jit.h \
	codelets/reducer_sparse_cuda.c
endif
EMBEDDED += codelets/bits.h \
	codelets/map_reduce.cuh codelets/reduce.h codelets/reduce_band.h codelets/reduce_grid.h \
	codelets/reduce_lines.h codelets/reduce_partial.h codelets/reduce_rows.cuh \
	codelets/reduce_rows.h codelets/reduce_skeleton.cuh codelets/reducer_fold.cuh \
	codelets/reducer_operators.cuh codelets/reducer_scatter.cuh codelets/reducer_sparse.cuh \
	codelets/scatter_bins.h codelets/scatter_collect.cuh
tests_check_pleiad_SOURCES += tests/reducers.c tests/reference/map_reduce.c \
	tests/reference/tally.c tests/reference/tally.h
tests_bench_bench_SOURCES += tests/bench/reducers.c tests/bench/reducers.h
BENCH_PLAIN += tests/bench/reducers_plain.c
BENCH_NATIVE += tests/bench/reducers_native.c
BENCH_NEEDS += tests/bench/reducers.h
