tests_check_pleiad_SOURCES += tests/faults.c
