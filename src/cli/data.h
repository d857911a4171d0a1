/* The command's input and output. */
#ifndef CLI_DATA_H
#define CLI_DATA_H

#include "cli/job.h"
#include "io/contents.h"

typedef struct {
    contents data;   /* only the shape, if the ranks have each read a part */
    pld_array parts; /* then, what they have read */
} input;

/* With `whole`, every rank gets all the values. */
bool data_read(input *in, const request *asked, bool whole);

/* Reads the input, works on it, and stops the job. */
bool data_run(const request *asked, bool (*work)(input *, const request *));

/* Dense contents are wrapped, and must stay until job_stop. */
pld_array data_array(const input *in);

/* Makes room for dense contents. */
bool data_allocate(contents *data, const request *asked);

/* Fills in a range's open end, and checks it against the `length` `things` that there are. */
bool data_settle_range(index_range *range, const request *asked, int64_t length,
                       const char *things);

/* These complain unless the output's format holds a result of so many dimensions, and unless an
 * input of so many has the axes. */
bool data_check_output(const request *asked, int dimensions);
bool data_check_axes(const request *asked, int dimensions);

/* `wrapped` is what the result wraps, or NULL. */
bool data_write(const request *asked, pld_array result, const contents *wrapped);

/* A further result, unless `output` is NULL. The ranks then agree. */
bool data_write_to(const char *output, const request *asked, pld_array result);

#endif
