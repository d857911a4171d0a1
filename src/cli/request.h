/* What the command line asks for. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "io/formats.h"

#include <pleiad.h>

enum { EXIT_USAGE = 2 };

/* Each is a bit, so that an option can belong to several. */
enum command {
    INFO = 1,
    SORT = 2,
    REDUCE = 4,
    EIG = 8,
    TRACE = 16,
    FFT = 32,
    SOLVE = 64,
    SVD = 128
};

typedef enum { ON_ANY, ON_CPU, ON_GPU } processor;

/* [from, to). An end that was left out is the start or the length. */
typedef struct {
    const char *text; /* NULL if not given */
    int64_t from, to; /* `to` is -1 if left out */
} index_range;

typedef struct request {
    enum command command; /* 0 for --help and --version */
    bool (*run)(const struct request *);
    const char *input, *output; /* NULL: standard input, standard output */
    const char *sides;          /* solve's second input, likewise */
    const char *vectors, *vt;   /* further outputs, or NULL. The first is eig's, or svd's u. */
    char **program;             /* of trace, with its arguments; the output is a folder */
    read_options reading;
    processor on;
    int gpus;
    index_range range; /* of sort's keys, or of eig's indices */
    bool descending;
    const pld_reducer *op, *then;
    pld_over over;
    unsigned axes; /* of reduce and fft; 0: not given */
    bool with_zeros;
    bool inverse, half;
    int64_t length; /* of the real numbers that come back from a half spectrum, or 0 */
    bool between;
    double low, high, tolerance;
} request;

/* Returns false after complaining of what is wrong. */
bool request_parse(request *asked, int count, char **words);

/* Each returns whether it succeeded on this rank, and has complained if not. */
bool run_help(const request *asked);
bool run_version(const request *asked);
bool run_info(const request *asked);
bool run_sort(const request *asked);
bool run_reduce(const request *asked);
bool run_eig(const request *asked);
bool run_solve(const request *asked);
bool run_svd(const request *asked);
bool run_fft(const request *asked);
bool run_trace(const request *asked);

#endif
