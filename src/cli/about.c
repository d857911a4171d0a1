/* --help, --version and info. */
#include "cli/job.h"
#include "io/report.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

static const char help[] =
    "Usage: pleiad info\n"
    "       pleiad sort FILE [--range FROM:TO] [--descending]\n"
    "       pleiad reduce sum|product|min|max FILE [--by rows|columns | --axes A,B]\n"
    "                     [--then OP] [--with-zeros]\n"
    "       pleiad solve A B\n"
    "       pleiad svd FILE [--u FILE] [--vt FILE]\n"
    "       pleiad eig FILE [--index FROM:TO | --between LOW:HIGH] [--tol X]\n"
    "                  [--vectors FILE]\n"
    "       pleiad fft FILE [--axes A,B] [--inverse] [--half [--length N]]\n"
    "       pleiad trace [-o FOLDER] -- PROGRAM [ARGUMENTS]\n"
    "\n"
    "FILE is .npy, Matrix Market or a text table; - is standard input.\n"
    "Indices start at 0, and FROM:TO leaves TO out.\n"
    "Under mpirun or srun it spans the ranks, unless PLEIAD_CLUSTER=0.\n"
    "\n"
    "info    lists the version and the devices.\n"
    "sort    sorts a vector, NaN last.\n"
    "  --range FROM:TO      sort only these elements, and print all\n"
    "  --descending         reverse the order\n"
    "reduce  reduces a vector, a matrix or a tensor to one value.\n"
    "  --by rows|columns    give one value for each row or column\n"
    "  --axes A,B           reduce only along these axes\n"
    "  --then OP            reduce those to one: sum, product, min or max\n"
    "  --with-zeros         count the entries that a sparse matrix does not store\n"
    "solve   gives the X for which A X = B; by least squares if A is tall.\n"
    "svd     gives the singular values, from the largest down.\n"
    "  --u FILE, --vt FILE  also write the left or the right singular vectors\n"
    "eig     finds the eigenvalues of a symmetric matrix. A tridiagonal one may be\n"
    "        two columns: the diagonal and the off-diagonal.\n"
    "  --vectors FILE       also write the eigenvectors, a column for each\n"
    "  --index FROM:TO      only these, counted from the lowest\n"
    "  --between LOW:HIGH   only those above LOW and up to HIGH\n"
    "  --tol X              the absolute error allowed\n"
    "fft     gives the Fourier transform. As text, a complex number is two cells.\n"
    "  --axes A,B           only along these axes\n"
    "  --inverse            go back, and divide by the length\n"
    "  --half               between real numbers and the half spectrum, which has\n"
    "                       n/2 + 1 along the last of the axes\n"
    "  --length N           that n, for --inverse --half\n"
    "trace   runs a program that uses Pleiad, prints where its time went, and leaves\n"
    "        a page (trace.html), a trace for Perfetto, and StarPU's own outputs.\n"
    "  -o FOLDER            where they go; the default is pleiad-trace\n"
    "\n"
    "Options of the commands that read files:\n"
    "  --on any|cpu|gpu|gpu:N   where to compute; gpu:N splits it over N GPUs\n"
    "  --type TYPE              read the values as i32, i64, u8, u16, u32, u64, f32,\n"
    "                           f64, c64 or c128\n"
    "  --column NAME|NUMBER     read one column, and skip its empty and NA cells\n"
    "  --header, --no-header    the table's first row is a header, or is data\n"
    "  --skip-lines N           so many lines come before the table\n"
    "  --separator C            a character, tab, ' ' for blanks, or none\n"
    "  --decimal-mark .|,       the decimal mark\n"
    "  -o OUT                   write .npy, .mtx or text, by OUT's extension\n"
    "  --help, --version\n"
    "\n"
    "Examples:\n"
    "  pleiad sort planets.csv --column mass --descending\n"
    "  pleiad sort keys.npy --on gpu -o sorted.npy\n"
    "  pleiad reduce sum graph.mtx --by rows --then max\n"
    "  pleiad solve stiffness.mtx loads.csv -o shifts.csv\n"
    "  printf '2 -1\\n2 -1\\n2 0\\n' | pleiad eig - --index 0:2\n"
    "  pleiad fft frames.npy --axes 1,2 -o spectra.npy\n"
    "  mpirun -np 4 pleiad sort keys.npy -o sorted.npy\n"
    "  pleiad trace -- ./simulation --steps 100\n"
    "  mpirun -np 4 pleiad trace -o run1 -- ./simulation\n"
    "\n"
    "Exit status: 0 on success, 1 for bad data or a failed run, 2 for a wrong command\n"
    "line. trace passes on its program's. See also: man pleiad\n";

static bool flush(void) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           complain("standard output: cannot write it: %s", strerror(errno));
}

bool run_help(const request *asked) {
    (void)asked;
    if (pld_rank() == 0) fputs(help, stdout);
    return flush();
}

bool run_version(const request *asked) {
    (void)asked;
    if (pld_rank() == 0) printf("pleiad %s\n", pld_version());
    return flush();
}

static bool print_device(int number) {
    pld_device device;
    if (pld_get_device(&device, number) != PLD_OK) return complain("%s", pld_error());
    printf("device %d: %s", number, device.is_gpu ? "GPU" : "CPU");
    if (pld_rank_count() > 1) printf(" of rank %d", device.rank);
    printf(", %s, %d %s%s, %.1f of %.1f GiB free, about %.0f GFLOP/s%s\n", device.name,
           device.cores, device.is_gpu ? "multiprocessor" : "core", plural(device.cores),
           (double)device.free_bytes / 0x1p30, (double)device.total_bytes / 0x1p30,
           device.peak_gflops, number == pld_best_device() ? " (best)" : "");
    return true;
}

bool run_info(const request *asked) {
    if (!job_start(asked, INFINITY)) return false;
    if (pld_rank() != 0) return true;
    bool done = run_version(asked);
    for (int i = 0; done && i < pld_device_count(); i++) done = print_device(i);
    if (done && pld_gpu_count() == 0) puts("no GPU is in use");
    return done && flush();
}
