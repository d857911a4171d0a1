libcore_la_SOURCES += codelets/factor/adjust.c codelets/factor/adjust.h codelets/factor/factor.c \
	codelets/factor/factor.h codelets/factor/finite.c codelets/factor/finite.h \
	codelets/factor/lapack.c codelets/factor/lapack.h codelets/factor/pivot_rows.c \
	codelets/factor/pivot_rows.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/factor/factor_cuda.cu codelets/factor/solver.cuh \
	codelets/factor/solver_cuda.cu codelets/factor/steps_cuda.cu
endif
