libcore_la_SOURCES += codelets/sparse/sparse.c codelets/sparse/sparse.h \
	codelets/sparse/sparse_solve.c codelets/sparse/sparse_solve.h \
	codelets/sparse/sparse_solve_typed.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/sparse/sparse_cuda.cu codelets/sparse/sparse_solve_cuda.cu
endif
