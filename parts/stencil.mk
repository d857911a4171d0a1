tests_check_pleiad_SOURCES += tests/stencils.c tests/tasks.c tests/reference/stencil.c \
	tests/codelets.c tests/codelets.h
tests_bench_bench_SOURCES += tests/bench/stencils.c

libcore_la_SOURCES += src/array/halo.c src/array/halo.h \
	src/ops/task.c src/array/custom.c src/array/custom.h codelets/custom.c codelets/custom.h \
	src/ops/stencil.c src/array/stencil.c src/array/stencil.h codelets/stencil.c \
	codelets/stencil.h codelets/stencil_near.h
EMBEDDED += codelets/stencil_near.h codelets/stencil_skeleton.cuh
if HAVE_CUDA
libcore_la_SOURCES += codelets/stencil_jit.c
tests_check_pleiad_SOURCES += tests/codelets_cuda.cu
endif
