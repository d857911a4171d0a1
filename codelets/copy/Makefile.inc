libcore_la_SOURCES += codelets/copy/copy.c codelets/copy/copy.h codelets/copy/copy_plan.c
if HAVE_CUDA
libcore_la_SOURCES += codelets/copy/copy_cuda.cu
endif
