noinst_PROGRAMS += examples/demo examples/first
TESTS += examples/demo examples/first
examples_demo_LDADD = libpleiad.la -lm
examples_first_LDADD = libpleiad.la

EXTRA_DIST += examples/cluster.sbatch examples/cluster.sh
if HAVE_MPI
noinst_PROGRAMS += examples/cluster
TESTS += examples/cluster.sh
endif
examples_cluster_LDADD = libpleiad.la $(MPI_LIBS)
