tests_check_pleiad_SOURCES += tests/functions.c tests/scans.c tests/reference/map.c tests/reference/scan.c
tests_bench_bench_SOURCES += tests/bench/functions.c
pkginclude_HEADERS += include/pleiad/internal_code.h include/pleiad/internal_math.h
libcore_la_SOURCES += codelets/function.h codelets/jit.h src/ops/function.h

# Files that NVRTC is given as text (jit_include).
EMBEDDED =
