#include "bench/programs/graphs.h"

#include "bench/gpu.h"
#include "codelets/map/elementwise.h"

#include <cublas_v2.h>
#include <starpu.h>
#include <stdlib.h>

static cudaStream_t new_stream(void) {
    cudaStream_t stream;
    require(!cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "a stream");
    return stream;
}

static void begin_capture(cudaStream_t stream) {
    require(!cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "a capture");
}

static cudaGraphExec_t end_capture(cudaStream_t stream) {
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    require(!cudaStreamEndCapture(stream, &graph) && !cudaGraphInstantiate(&ready, graph, 0) &&
                !cudaGraphDestroy(graph),
            "a CUDA graph");
    return ready;
}

/* x += y, by the library's own kernel. */
static void launch_addition(void *x, void *y, cudaStream_t stream) {
    static const struct elementwise_argument add = {ELEMENTWISE_add};
    pld_tile tiles[3 + TILE_EXTRAS] = {{0}};
    for (int i = 0; i < 3; i++)
        tiles[i] = (pld_tile){i < 2 ? x : y, PLD_F32, CHAIN_ELEMENTS, 1, 1, .column_stride = 1};
    require_ok(elementwise_cuda(tiles, &add, stream));
}

/* ---- The chain, as a CUDA graph */

struct graph_chain {
    float *x, *y, values[CHAIN_ELEMENTS];
    cudaStream_t stream;
    cudaGraphExec_t graph;
};

static void fill(struct graph_chain *s, float *vector, float value) {
    for (int i = 0; i < CHAIN_ELEMENTS; i++) s->values[i] = value;
    gpu_copy(vector, s->values, sizeof s->values);
}

static void clear_graph_chain(void *state) { fill(state, ((struct graph_chain *)state)->x, 0); }

static void run_graph_chain(void *state) {
    const struct graph_chain *s = state;
    require(!cudaGraphLaunch(s->graph, s->stream) && !cudaStreamSynchronize(s->stream), "a launch");
}

static void check_graph_chain(void *state) {
    struct graph_chain *s = state;
    gpu_copy(s->values, s->x, sizeof s->values);
    for (int i = 0; i < CHAIN_ELEMENTS; i++) require(s->values[i] == CHAIN_LENGTH, "the sums");
}

double time_cuda_graph_chain(void) {
    struct graph_chain s = {gpu_allocate(sizeof s.values), gpu_allocate(sizeof s.values),
                            .stream = new_stream()};
    fill(&s, s.y, 1);
    launch_addition(s.x, s.y, s.stream); /* loads the kernel */
    begin_capture(s.stream);
    for (int i = 0; i < CHAIN_LENGTH; i++) launch_addition(s.x, s.y, s.stream);
    s.graph = end_capture(s.stream);
    gpu_wait();
    const double seconds =
        time_warm(&(struct trial){clear_graph_chain, run_graph_chain, check_graph_chain}, &s);
    cudaGraphExecDestroy(s.graph);
    cudaStreamDestroy(s.stream);
    gpu_free(s.x);
    gpu_free(s.y);
    return seconds;
}

/* ---- The chain, as StarPU tasks */

static void add_on_gpu(void *buffers[], void *unused) {
    (void)unused;
    // NOLINTBEGIN(performance-no-int-to-ptr)
    launch_addition((void *)STARPU_VECTOR_GET_PTR(buffers[0]),
                    (void *)STARPU_VECTOR_GET_PTR(buffers[1]), starpu_cuda_get_local_stream());
    // NOLINTEND(performance-no-int-to-ptr)
}

static struct starpu_codelet addition = {.cuda_funcs = {add_on_gpu},
                                         .cuda_flags = {STARPU_CUDA_ASYNC},
                                         .nbuffers = 2,
                                         .modes = {STARPU_RW, STARPU_R}};

struct chain {
    float values[2][CHAIN_ELEMENTS], expected;
    starpu_data_handle_t handles[2];
};

static void submit_addition(const struct chain *s) {
    struct starpu_task *task = starpu_task_create();
    task->cl = &addition;
    memcpy(task->handles, s->handles, sizeof s->handles);
    require(starpu_task_submit(task) == 0, "a CUDA worker");
}

/* One task more, so that the timed ones find their data on the GPU. */
static void warm_chain(void *state) {
    submit_addition(state);
    starpu_task_wait_for_all();
}

static void run_chain(void *state) {
    for (int i = 0; i < CHAIN_LENGTH; i++) submit_addition(state);
    starpu_task_wait_for_all();
}

static void check_chain(void *state) {
    struct chain *s = state;
    s->expected += 1 + CHAIN_LENGTH;
    starpu_data_acquire(s->handles[0], STARPU_R);
    for (int i = 0; i < CHAIN_ELEMENTS; i++) require(s->values[0][i] == s->expected, "the sums");
    starpu_data_release(s->handles[0]);
}

/* With no CPU worker, nothing spins beside the GPU's. */
double time_starpu_chain(void) {
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.ncpus = 0;
    conf.ncuda = 1;
    setenv("STARPU_SILENT", "1", 1);
    setenv("STARPU_WORKERS_NOBIND", "1", 1);
    require(starpu_init(&conf) == 0, "StarPU to start");
    struct chain s = {.expected = 0};
    for (int i = 0; i < CHAIN_ELEMENTS; i++) s.values[1][i] = 1;
    for (int i = 0; i < 2; i++)
        starpu_vector_data_register(&s.handles[i], STARPU_MAIN_RAM, (uintptr_t)s.values[i],
                                    CHAIN_ELEMENTS, sizeof(float));
    const double seconds = time_warm(&(struct trial){warm_chain, run_chain, check_chain}, &s);
    for (int i = 0; i < 2; i++) starpu_data_unregister(s.handles[i]);
    starpu_shutdown();
    return seconds;
}

/* ---- The frame */

struct frames {
    struct optics host;
    float *matrix, *slopes, *commands;
    cudaStream_t stream;
    cublasHandle_t handle;
    cudaGraphExec_t graph; /* or NULL */
};

static void launch_frame(const struct frames *s) {
    const int rows = s->host.command_count, columns = s->host.slope_count;
    const float gain = OPTICS_GAIN, one = 1;
    require(!cudaMemcpyAsync(s->slopes, s->host.slopes, (size_t)columns * sizeof(float),
                             cudaMemcpyHostToDevice, s->stream) &&
                !cublasSgemv(s->handle, CUBLAS_OP_T, columns, rows, &gain, s->matrix, columns,
                             s->slopes, 1, &one, s->commands, 1) &&
                !cudaMemcpyAsync(s->host.commands, s->commands, (size_t)rows * sizeof(float),
                                 cudaMemcpyDeviceToHost, s->stream),
            "a frame");
}

void *cublas_frames_begin(const struct optics *optics, bool as_graph) {
    const size_t rows = (size_t)optics->command_count, columns = (size_t)optics->slope_count;
    struct frames *s = touched_memory(sizeof *s);
    *s = (struct frames){*optics, gpu_allocate(rows * columns * sizeof(float)),
                         gpu_allocate(columns * sizeof(float)),
                         .commands = gpu_allocate(rows * sizeof(float)), .stream = new_stream()};
    gpu_copy(s->matrix, optics->matrix, rows * columns * sizeof(float));
    require(!cudaMemset(s->commands, 0, rows * sizeof(float)) && !cublasCreate(&s->handle) &&
                !cublasSetStream(s->handle, s->stream),
            "cuBLAS to start");
    gpu_wait();
    if (!as_graph) return s;
    begin_capture(s->stream);
    launch_frame(s);
    s->graph = end_capture(s->stream);
    return s;
}

void cublas_frame(void *frames) {
    const struct frames *s = frames;
    if (s->graph)
        require(!cudaGraphLaunch(s->graph, s->stream), "a launch");
    else
        launch_frame(s);
    require(!cudaStreamSynchronize(s->stream), "a frame");
}

void cublas_frames_end(void *frames) {
    struct frames *s = frames;
    if (s->graph) cudaGraphExecDestroy(s->graph);
    cublasDestroy(s->handle);
    cudaStreamDestroy(s->stream);
    gpu_free(s->matrix);
    gpu_free(s->slopes);
    gpu_free(s->commands);
    free(s);
}
