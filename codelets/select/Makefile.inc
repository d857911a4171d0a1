libcore_la_SOURCES += codelets/select/compact.c codelets/select/compact.h codelets/select/gather.c \
	codelets/select/gather.h codelets/select/join.c codelets/select/join.h codelets/select/route.c \
	codelets/select/route.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/select/compact_cuda.cu codelets/select/gather_cuda.cu
endif
