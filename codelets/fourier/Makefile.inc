libcore_la_SOURCES += codelets/fourier/convolve.c codelets/fourier/convolve.h \
	codelets/fourier/convolve_plan.c codelets/fourier/fft.c \
	codelets/fourier/fft.h codelets/fourier/fftw.c codelets/fourier/fftw.h codelets/fourier/plans.c \
	codelets/fourier/plans.h codelets/fourier/twiddle.c codelets/fourier/twiddle.h
if HAVE_CUDA
libcore_la_SOURCES += codelets/fourier/convolve_cuda.cu codelets/fourier/fft_cuda.cu \
	codelets/fourier/twiddle_cuda.cu
endif
