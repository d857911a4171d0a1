libcore_la_SOURCES += codelets/eigen/eigen.c codelets/eigen/eigen.h codelets/eigen/eigen_bisect.h \
	codelets/eigen/eigen_plan.h codelets/eigen/eigen_vectors.c codelets/eigen/eigen_vectors.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/eigen/eigen_cuda.cu codelets/eigen/eigen_vectors_cuda.cu
endif
