/* Making and checking data on the host, with all cores, so that it takes little of the run. */
#include "bench/bench.h"

#include <omp.h>
#include <stdlib.h>

enum { PAGE_BYTES = 4096, TEAM_FROM = 1 << 20 };

size_t element_bytes(pld_type type) { return type == PLD_I32 || type == PLD_F32 ? 4 : 8; }

const char *element_name(pld_type type) {
    const char *const names[] = {[PLD_I32] = "i32", "i64", "f32", "f64"};
    return names[type];
}

int log2_of(int64_t power_of_two) { return __builtin_ctzll((uint64_t)power_of_two); }

void dismiss_team(void) { omp_pause_resource_all(omp_pause_soft); }

void *touched_memory(size_t bytes) {
    char *memory = malloc(bytes);
    require(memory != NULL, "enough host memory");
#pragma omp parallel for if (bytes >= TEAM_FROM)
    for (size_t i = 0; i < bytes; i += PAGE_BYTES) memory[i] = 1;
    dismiss_team();
    return memory;
}

/* The finaliser of MurmurHash3. */
static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 33) * 0xff51afd7ed558ccdU;
    bits = (bits ^ bits >> 33) * 0xc4ceb9fe1a85ec53U;
    return bits ^ bits >> 33;
}

void fill_with_reals(pld_type type, void *reals, int64_t count, uint64_t seed) {
#pragma omp parallel for if (count >= TEAM_FROM)
    for (int64_t i = 0; i < count; i++) {
        double value = 0x1p-63 * (double)(int64_t)scramble((seed << 40) + (uint64_t)i + 1);
        if (type == PLD_F32)
            ((float *)reals)[i] = (float)value;
        else
            ((double *)reals)[i] = value;
    }
    dismiss_team();
}

void *random_reals(pld_type type, int64_t count, uint64_t seed) {
    void *reals = touched_memory((size_t)count * element_bytes(type));
    fill_with_reals(type, reals, count, seed);
    return reals;
}

uint64_t fingerprint(pld_type type, const void *keys, int64_t count) {
    bool narrow = element_bytes(type) == 4;
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int64_t i = 0; i < count; i++)
        sum += scramble(narrow ? ((const uint32_t *)keys)[i] : ((const uint64_t *)keys)[i]);
    dismiss_team();
    return sum;
}

static bool in_order(pld_type type, const void *keys, int64_t i) {
    switch (type) {
    case PLD_I32: return ((const int32_t *)keys)[i - 1] <= ((const int32_t *)keys)[i];
    case PLD_I64: return ((const int64_t *)keys)[i - 1] <= ((const int64_t *)keys)[i];
    case PLD_F32: return ((const float *)keys)[i - 1] <= ((const float *)keys)[i];
    default: return ((const double *)keys)[i - 1] <= ((const double *)keys)[i];
    }
}

void require_in_order(pld_type type, const void *keys, int64_t count) {
    int64_t misplaced = 0;
#pragma omp parallel for reduction(+ : misplaced)
    for (int64_t i = 1; i < count; i++) misplaced += !in_order(type, keys, i);
    dismiss_team();
    require(misplaced == 0, "the keys to be in order");
}

void require_sorted(pld_type type, const void *keys, int64_t count, uint64_t keys_fingerprint) {
    require_in_order(type, keys, count);
    require(fingerprint(type, keys, count) == keys_fingerprint, "the same keys after a sort");
}

struct keys random_keys(pld_type type, int64_t count) {
    struct keys keys = {type, count, (size_t)count * element_bytes(type), NULL, NULL, 0};
    keys.unsorted = random_reals(type, count, 1);
    keys.sorted = touched_memory(keys.bytes);
    keys.fingerprint = fingerprint(type, keys.unsorted, count);
    return keys;
}

void check_keys(const struct keys *keys) {
    require_sorted(keys->type, keys->sorted, keys->count, keys->fingerprint);
    *(char *)keys->sorted ^= 1; /* so that the next run must bring its own result */
}

void read_and_check_keys(const struct keys *keys, pld_array array) {
    require_ok(pld_read(keys->sorted, keys->bytes, array));
    check_keys(keys);
}

void free_keys(const struct keys *keys) {
    free(keys->unsorted);
    free(keys->sorted);
}
