/* FNV-1a. */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HASH_START 0xcbf29ce484222325U

static inline uint64_t hash(uint64_t state, const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        state = (state ^ ((const unsigned char *)data)[i]) * 0x100000001b3U;
    return state;
}

/* The same in steps of eight bytes, each folded so that its high bits count too. */
static inline uint64_t hash_words(uint64_t state, const void *data, size_t bytes) {
    const char *at = (const char *)data;
    for (uint64_t word; bytes >= sizeof word; at += sizeof word, bytes -= sizeof word) {
        memcpy(&word, at, sizeof word);
        state = (state ^ word) * 0x9e3779b97f4a7c15U;
        state ^= state >> 29;
    }
    return hash(state, at, bytes);
}

#endif
