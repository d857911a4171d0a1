noinst_PROGRAMS += examples/demo examples/first
TESTS += examples/demo examples/first
examples_demo_LDADD = libpleiad.la -lm
examples_first_LDADD = libpleiad.la
