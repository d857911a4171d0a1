bin_PROGRAMS += pleiad
dist_man_MANS = doc/pleiad.1
pleiad_SOURCES = src/cli/about.c src/cli/data.c src/cli/data.h src/cli/eig.c src/cli/factor.c \
	src/cli/fft.c src/cli/job.c src/cli/job.h src/cli/launch.c src/cli/launch.h src/cli/main.c \
	src/cli/reduce.c src/cli/request.c src/cli/request.h src/cli/say.c src/cli/say.h \
	src/cli/sort.c src/cli/trace.c
nodist_EXTRA_pleiad_SOURCES = src/cli/link_as.cc
pleiad_LDADD = libformats.la libreport.la libpleiad.la -lm
pleiad_LDFLAGS = -Wl,-rpath,'$$ORIGIN/../lib/pleiad/starpu/lib' $(AM_LDFLAGS)

TESTS += tests/files/cli.sh
EXTRA_DIST += tests/files/cli.sh
