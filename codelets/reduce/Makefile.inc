libcore_la_SOURCES += codelets/reduce/exact.h codelets/reduce/exact_cpu.c \
	codelets/reduce/exact_cpu.h codelets/reduce/reduce.c codelets/reduce/reduce.h \
	codelets/reduce/reduce_band.h codelets/reduce/reduce_cpu.h codelets/reduce/reduce_exactly.c \
	codelets/reduce/reduce_feed.c codelets/reduce/reduce_lanes.c codelets/reduce/reduce_lines.c \
	codelets/reduce/reduce_lines.h codelets/reduce/reduce_methods.h \
	codelets/reduce/reduce_partial.h codelets/reduce/reduce_search.c \
	codelets/reduce/reduce_short.c codelets/reduce/reduce_sparse.c \
	codelets/reduce/reduce_transpose.c codelets/reduce/reduce_users.c \
	codelets/reduce/reduce_values.c codelets/reduce/reduce_values.h codelets/reduce/reducer.c \
	codelets/reduce/reducer.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/reduce/reduce_cuda.cu codelets/reduce/reduce_cuda.cuh \
	codelets/reduce/reduce_grid.cuh codelets/reduce/reduce_sparse_cuda.cu \
	codelets/reduce/reducer_jit.c codelets/reduce/reducer_jit.h
endif
EMBEDDED += codelets/reduce/exact.h codelets/reduce/exact_gpu.cuh codelets/reduce/reduce.h \
	codelets/reduce/reduce_band.h codelets/reduce/reduce_fold.cuh codelets/reduce/reduce_lines.h \
	codelets/reduce/reduce_partial.h codelets/reduce/reduce_rows.cuh \
	codelets/reduce/reduce_skeleton.cuh codelets/reduce/reducer_jit.cuh \
	codelets/reduce/reducer_rows.cuh
