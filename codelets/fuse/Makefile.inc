libcore_la_SOURCES += codelets/fuse/pass.c codelets/fuse/pass.h codelets/fuse/program.c \
	codelets/fuse/program.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/fuse/pass_cuda.cu codelets/fuse/pass_gpu.h codelets/fuse/pass_jit.c \
	codelets/fuse/sweep_plan.c codelets/fuse/sweep_runs.c codelets/fuse/sweep_runs.h
endif
EMBEDDED += codelets/fuse/sweep.cuh codelets/fuse/sweep.h codelets/fuse/sweep_moves.cuh \
	codelets/fuse/sweep_reduce.cuh
