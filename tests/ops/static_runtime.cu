/* A program that is linked as nvcc links by default: with a CUDA runtime of its own. */
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pleiad.h>

enum { SKIPPED = 77, MOST_THREADS = 1024 };

static __global__ void set(float *x) { *x = 7; }

static pld_status launch(const pld_tile *tiles, const void *threads, void *stream) {
    set<<<1, *static_cast<const int *>(threads), 0, static_cast<cudaStream_t>(stream)>>>(
        static_cast<float *>(tiles->data));
    return PLD_OK;
}

static pld_status run(pld_array x, int threads) {
    pld_codelet codelet = {};
    codelet.name = "set";
    codelet.cuda = launch;
    pld_operand operand = {};
    operand.array = x;
    operand.access = PLD_WRITE;
    return pld_wait(pld_task(&codelet, 1, &operand, &threads, sizeof threads));
}

static void require(bool holds, const char *what) {
    if (holds) return;
    printf("Failed: %s (%s)\n", what, pld_error());
    exit(1);
}

int main() {
    require(pld_init(nullptr) == PLD_OK, "the runtime starts");
    if (!pld_gpu_count()) {
        puts("Skipped: there is no GPU");
        return getenv("PLEIAD_TEST_REQUIRE_GPU") ? 1 : SKIPPED;
    }
    const pld_array bad = pld_vector(PLD_F32, 1), good = pld_like(bad);
    require(run(bad, 2 * MOST_THREADS) == PLD_E_EXECUTION, "an invalid launch fails its task");
    require(strstr(pld_error(), "invalid") != nullptr, "the message has CUDA's text");
    float value = 0;
    require(pld_read(&value, sizeof value, bad) == PLD_E_EXECUTION, "its output is marked");

    require(run(good, 1) == PLD_OK, "the next task is not blamed");
    require(pld_read(&value, sizeof value, good) == PLD_OK && value == 7, "and gives its value");
    require(pld_shutdown() == PLD_OK, "the runtime stops");
    puts("1 passed");
    return 0;
}
