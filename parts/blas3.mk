libcore_la_SOURCES += src/ops/product.c src/array/product.c src/array/product.h \
	codelets/product.c codelets/product.h codelets/product_number.h codelets/product_terms.h \
	codelets/product_typed.h codelets/product_sparse.c codelets/product_sparse.h \
	codelets/product_sparse_typed.h codelets/cblas.c codelets/cblas.h codelets/cblas_typed.h
libcore_la_LIBADD += $(DL_LIBS)
if HAVE_CUDA
libcore_la_SOURCES += codelets/product_cuda.cu codelets/product_cuda.cuh \
	codelets/product_gemv_cuda.cu codelets/product_plain_cuda.cu codelets/product_sparse_cuda.cu
libcore_la_LIBADD += -lcublas
endif

tests_check_pleiad_SOURCES += tests/products.c tests/products.h tests/products_rules.c \
	tests/products_sparse.c tests/reference/product.c
tests_bench_bench_SOURCES += tests/bench/products.c
tests_bench_bench_SOURCES += tests/bench/products.h
tests_bench_bench_LDADD += $(DL_LIBS)
if HAVE_CUDA
tests_bench_bench_SOURCES += tests/bench/products_gpu.c
tests_bench_bench_LDADD += -lcublas -lcusparse
endif

noinst_PROGRAMS += examples/adaptive_optics examples/conjugate_gradients examples/lanczos
examples_adaptive_optics_LDADD = libpleiad.la -lm
examples_conjugate_gradients_LDADD = libpleiad.la -lm
examples_lanczos_LDADD = libpleiad.la -lm
TESTS += examples/blas.sh
EXTRA_DIST += examples/blas.sh
