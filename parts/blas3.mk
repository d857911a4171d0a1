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

tests_check_pleiad_SOURCES += tests/products.c tests/reference/product.c
tests_bench_bench_SOURCES += tests/bench/products.c
