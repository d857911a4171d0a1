/* An adaptive-optics loop. In every frame, new slopes come from the host, the device computes
 * commands -= 0.4 x (control matrix x slopes), and the commands go back to the host.
 *
 *   adaptive_optics [COMMANDS SLOPES FRAMES]
 */
#include <float.h>
#include <math.h>
#include <pleiad.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define GAIN 0.4
enum { PATTERNS = 7, WARMING_FRAMES = 10, USUAL_FRAMES = 1000 };

static void require(bool condition, const char *otherwise) {
    if (condition) return;
    fprintf(stderr, "adaptive_optics: %s\n", otherwise);
    exit(EXIT_FAILURE);
}

static void require_ok(pld_status status) {
    if (status != PLD_OK) require(false, pld_error());
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static int compare(const void *first, const void *second) {
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Fills a row-major matrix with noise, and returns a copy. */
static float *fill(pld_array matrix, uint64_t seed) {
    const size_t bytes = (size_t)pld_size(matrix) * sizeof(float);
    pld_random_normal(matrix, seed);
    require_ok(pld_check(matrix));
    float *copy = malloc(bytes);
    require(copy, "out of memory");
    require_ok(pld_read(copy, bytes, matrix));
    return copy;
}

/* The loop is linear, so the last commands follow from the sum of all slopes. Rounding errors add
 * up like a random walk, over a row's terms and over the frames. */
static void check(const float *commands, const float *matrix, const float *sensor, int64_t rows,
                  int64_t columns, int64_t frames) {
    double *total = calloc((size_t)columns, sizeof *total);
    require(total, "out of memory");
    for (int64_t frame = 0; frame < frames; frame++)
        for (int64_t j = 0; j < columns; j++) total[j] += sensor[frame % PATTERNS * columns + j];
    for (int64_t i = 0; i < rows; i++) {
        double sum = 0;
        for (int64_t j = 0; j < columns; j++) sum += matrix[i * columns + j] * total[j];
        const double size = (double)frames * sqrt((double)columns);
        const double tolerance = 4 * FLT_EPSILON * sqrt((double)(columns + frames)) * size;
        require(fabs(commands[i] + GAIN * sum) <= tolerance, "the commands are wrong");
    }
    free(total);
}

static void run(int64_t rows, int64_t columns, int64_t frames) {
    pld_array control = pld_matrix(PLD_F32, rows, columns, PLD_ROW_MAJOR);
    pld_array patterns = pld_matrix(PLD_F32, PATTERNS, columns, PLD_ROW_MAJOR);
    pld_array slopes = pld_vector(PLD_F32, columns), commands = pld_vector(PLD_F32, rows);
    float *matrix = fill(control, 1), *sensor = fill(patterns, 2);
    const size_t in_bytes = (size_t)columns * sizeof(float),
                 out_bytes = (size_t)rows * sizeof(float);
    float *in = pld_host_alloc(in_bytes), *out = pld_host_alloc(out_bytes);
    double *times = malloc((size_t)(WARMING_FRAMES + frames) * sizeof *times);
    require(in && out && times, "out of memory");

    pld_graph *frame;
    require_ok(pld_record_begin());
    pld_write_async(slopes, in, in_bytes);
    pld_gemv(commands, pld_real(-GAIN), control, slopes, pld_real(1));
    pld_read_async(out, out_bytes, commands);
    require_ok(pld_record_end(&frame));

    for (int64_t i = 0; i < WARMING_FRAMES + frames; i++) {
        memcpy(in, sensor + i % PATTERNS * columns, in_bytes);
        const double start = microseconds();
        require_ok(pld_wait(pld_replay(frame)));
        times[i] = microseconds() - start;
    }

    check(out, matrix, sensor, rows, columns, WARMING_FRAMES + frames);
    double *warm = times + WARMING_FRAMES;
    qsort(warm, (size_t)frames, sizeof *warm, compare);
    printf("%lld x %lld: a frame takes %.1f us at the median, %.1f us at the 99th percentile\n",
           (long long)rows, (long long)columns, warm[frames / 2], warm[frames * 99 / 100]);

    pld_graph_free(frame);
    pld_free(control), pld_free(patterns), pld_free(slopes), pld_free(commands);
    pld_host_free(in), pld_host_free(out);
    free(matrix), free(sensor), free(times);
}

int main(int count, char **arguments) {
    int64_t sizes[3] = {0};
    bool is_valid = count == 1 || count == 4;
    for (int i = 1; i < count && is_valid; i++) {
        char *end;
        sizes[i - 1] = strtoll(arguments[i], &end, 10);
        is_valid = !*end && sizes[i - 1] > 0 && sizes[i - 1] <= INT32_MAX;
    }
    require(is_valid, "usage: adaptive_optics [COMMANDS SLOPES FRAMES]");

    require_ok(pld_init(NULL));
    pld_use(pld_on_device(pld_best_device()));
    if (count == 1) {
        run(1300, 2500, USUAL_FRAMES);
        run(5000, 10000, USUAL_FRAMES);
    } else {
        run(sizes[0], sizes[1], sizes[2]);
    }
    require_ok(pld_shutdown());
    return 0;
}
