/* What the program has on a GPU, and GPUs that are somebody else's, are left alone. */
#include "tests/support/helpers.h"

#include "tests/support/folder.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LENGTH = 1 << 20 };

static bool has_context(void) {
    CUresult (*get_current)(CUcontext *);
    void *address = NULL;
    CUcontext context = NULL;
    EXPECT(!cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", &address, 12000, 0, NULL));
    memcpy(&get_current, &address, sizeof address);
    EXPECT(get_current(&context) == CUDA_SUCCESS);
    return context != NULL;
}

/* Everything for which the library calls CUDA on other threads than a GPU's worker. */
static void use_the_gpu(double *early) {
    double *plain = allocate(LENGTH, sizeof *plain);
    const pld_array pinned = pld_wrap_vector(PLD_F64, LENGTH, early);
    const pld_array wrapped = pld_wrap_vector(PLD_F64, LENGTH, plain);
    pld_use(pld_gpus(1));
    pld_copy(pinned, pld_index(0));
    pld_graph *graph;
    OK(pld_record_begin());
    pld_add(wrapped, wrapped, pinned);
    OK(pld_record_end(&graph));
    for (int i = 0; i < 3; i++) DONE(pld_replay(graph));
    pld_graph_free(graph);
    pld_sort(wrapped, PLD_DESCENDING);
    const pld_array a = pld_matrix(PLD_F64, 64, 64, PLD_ROW_MAJOR);
    DONE(pld_gemm(pld_like(a), pld_int(1), a, a, pld_int(0)));
    pld_use(pld_cpus(0));
    pld_add(pinned, pinned, pld_int(1));
    EXPECT_RAMP(wrapped, 3.0 * (LENGTH - 1), -3);
    EXPECT(device_info(0).free_bytes > 0);
    pld_host_free(pld_host_alloc(4096));
    pld_use(pld_anywhere());
    OK(pld_shutdown());
    EXPECT(early[7] == 8);
    free(plain);
}

START_TEST(the_callers_thread_gets_no_context) {
    double *early = pld_host_alloc(LENGTH * sizeof *early);
    if (start_runtime(setting_at(_i))) {
        stop_runtime();
        OK(pld_init(NULL));
        use_the_gpu(early);
        pld_host_free(pld_host_alloc(4096));
        EXPECT(!has_context());
        struct cudaPointerAttributes attributes;
        EXPECT(!cudaPointerGetAttributes(&attributes, early));
        EXPECT(attributes.type == cudaMemoryTypeHost);
    }
    pld_host_free(early);
}
END_TEST

/* The simulation ends the process if anything touches the busy one. */
START_TEST(a_busy_gpu_is_never_opened) {
    const struct folder folder = folder_new();
    setenv("PLEIAD_TEST_BUSY_GPU", "0", 1);
    for (int traces = 0; traces < 2; traces++) {
        double *early = pld_host_alloc(LENGTH * sizeof *early);
        OK(pld_init(&(pld_config){.trace = traces ? folder.text : NULL}));
        EXPECT(device_info(0).cuda_ordinal == 1);
        use_the_gpu(early);
        pld_host_free(early);
    }
    unsetenv("PLEIAD_TEST_BUSY_GPU");
    folder_remove(&folder);
}
END_TEST

START_TEST(the_programs_memory_and_stream_survive) {
    int count = 0;
    if (cudaGetDeviceCount(&count) || !count) {
        start_runtime(setting_at(_i));
        return;
    }
    int64_t value = 42;
    void *memory;
    cudaStream_t stream;
    EXPECT(!cudaStreamCreate(&stream) && !cudaMalloc(&memory, sizeof value));
    EXPECT(!cudaMemcpy(memory, &value, sizeof value, cudaMemcpyHostToDevice));
    for (int gpus = PLD_NONE; gpus <= 0; gpus++) {
        OK(pld_init(&(pld_config){.gpus = gpus}));
        OK(pld_shutdown());
        value = 0;
        EXPECT(!cudaMemcpyAsync(&value, memory, sizeof value, cudaMemcpyDeviceToHost, stream));
        EXPECT(!cudaStreamSynchronize(stream) && value == 42);
    }
    EXPECT(!cudaFree(memory) && !cudaStreamDestroy(stream));

    name_row("after the program's own reset");
    EXPECT(!cudaDeviceReset());
    double *early = pld_host_alloc(LENGTH * sizeof *early);
    OK(pld_init(NULL));
    use_the_gpu(early);
    pld_host_free(early);
}
END_TEST

static void fill_the_gpu(void) {
    void *memory;
    for (size_t bytes = (size_t)1 << 36; bytes >= 1 << 20;)
        if (cudaMalloc(&memory, bytes)) bytes /= 2;
    cudaGetLastError();
}

/* First it is another process that has filled it, so that not even a context fits. */
START_TEST(a_full_gpu_is_left_out) {
    int full[2], done[2];
    char has_gpu = 0;
    if (!may_fill_the_gpu()) return;
    EXPECT(!pipe(full) && !pipe(done));
    const pid_t other = fork();
    if (!other) {
        int count = 0;
        has_gpu = (char)(!cudaGetDeviceCount(&count) && count == 1);
        if (has_gpu) fill_the_gpu();
        _exit(close(done[1]) || write(full[1], &has_gpu, 1) != 1 || read(done[0], &has_gpu, 1));
    }
    EXPECT(read(full[0], &has_gpu, 1) == 1);
    for (int is_own = 0; is_own < 2; is_own++) {
        if (is_own) EXPECT(!close(done[1]) && waitpid(other, NULL, 0) == other);
        if (is_own && has_gpu) fill_the_gpu();
        for (int gpus = PLD_NONE; gpus <= 0 && has_gpu; gpus++) {
            OK(pld_init(&(pld_config){.gpus = gpus}));
            EXPECT(pld_gpu_count() == 0);
            EXPECT_RAMP(ramp(LENGTH), 0, 1);
            OK(pld_shutdown());
        }
    }
    if (!has_gpu) skip_test("it needs exactly one GPU");
}
END_TEST

void add_context_tests(Suite *suite) {
    add_test_in(suite, the_callers_thread_gets_no_context, "gpu-one-tile");
    add_test_in(suite, a_busy_gpu_is_never_opened, "gpus");
    add_test_in(suite, the_programs_memory_and_stream_survive, "gpu-one-tile");
    add_test_in(suite, a_full_gpu_is_left_out, "gpu-one-tile");
}
