libcore_la_SOURCES += codelets/scan/scan.c codelets/scan/scan.h codelets/scan/scan_launch.c \
	codelets/scan/scan_launch.h codelets/scan/scan_partial.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/scan/scan_cuda.cu codelets/scan/scan_jit.c
endif
EMBEDDED += codelets/scan/scan_launch.h codelets/scan/scan_rows.cuh codelets/scan/scan_skeleton.cuh
