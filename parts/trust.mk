tests_check_pleiad_SOURCES += tests/faults.c tests/faults.h tests/faults_host.c \
	tests/faults_injected.c tests/faults_steps.c tests/faults_surroundings.c tests/folder.c \
	tests/folder.h
tests_check_pleiad_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign \
	-Wl,--wrap=strdup,--wrap=mmap,--wrap=pthread_create
if HAVE_MPI
libcore_la_SOURCES += src/runtime/courier.c src/runtime/courier.h
tests_check_pleiad_SOURCES += tests/faults_mpi.c
endif
libcore_la_SOURCES += src/runtime/ordering.h
