tests_check_pleiad_SOURCES += tests/products.c tests/reference/product.c
tests_bench_bench_SOURCES += tests/bench/products.c
