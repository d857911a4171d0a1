libcore_la_SOURCES += codelets/scatter/scatter.c codelets/scatter/scatter.h \
	codelets/scatter/scatter_bins.c codelets/scatter/scatter_bins.h codelets/scatter/scatter_cpu.h \
	codelets/scatter/scatter_hot_bins.c
if HAVE_CUDA
libcore_la_SOURCES += codelets/scatter/scatter_cuda.cu
endif
EMBEDDED += codelets/scatter/scatter_bins.h codelets/scatter/scatter_collect.cuh \
	codelets/scatter/scatter_users.cuh
