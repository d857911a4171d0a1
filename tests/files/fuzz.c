/* Seeded damage to good files. The readers give consistent contents, or a message. */
#include "tests/files/support.h"

enum { ROUNDS = 4000, ROOM = 512 };

static const char *const seeds[] = {
    "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 2), }\n",
    "%%MatrixMarket matrix coordinate real symmetric\n% c\n3 3 2\n1 1 1.5\n3 2 -2e3\n",
    "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n2\n3\n",
    "%%MatrixMarket matrix coordinate complex hermitian\n2 2 2\n1 1 5 0\n2 1 1 2\n",
    "Title\n\nsite,x,n\n\"a,\"\"b\",2.5,1\nc,\"1,000.5\",NA\n# note\n",
    "x;y\r\n1,5;2.000\r\n3;4\r\n",
    "3\n1 1.0 2.5-101\n2 1D2 1\n3 1 0\n",
};

static size_t damage(char *file, size_t size, uint64_t *state) {
    static const char likely[] = "\n\n\r\t ,;|\"'#%.-+0019eEx()\0\xFF\xC3";
    size_t at = next_random(state) % (size + 1), rest = size - at;
    size_t length = next_random(state) % 8 % (rest + 1);
    switch (next_random(state) % 8) {
    case 0: return at;
    case 1: memmove(file + at, file + at + length, rest - length); return size - length;
    case 2: memmove(file + at + length, file + at, rest); return size + length;
    case 3: file[at] = (char)next_random(state); return size;
    default:
        memmove(file + at + 1, file + at, rest);
        file[at] = likely[next_random(state) % sizeof likely];
        return size + 1;
    }
}

START_TEST(survives_damage) {
    uint64_t state = _i;
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char file[ROOM] = "";
        size_t size = _i ? (size_t)(stpcpy(file, seeds[_i]) - file)
                         : make_npy(file, 1, seeds[0], "12345678", 8);
        for (uint64_t n = 1 + next_random(&state) % 4; n > 0; n--)
            size = damage(file, size, &state);
        bool is_read;
        const char *fault = fault_in_reading(&is_read, file, size,
                                             next_random(&state) % (round % 2 ? 1 << 8 : 1 << 16));
        if (fault) ck_abort_msg("round %d: %s", round, fault);
        accepted += is_read;
    }
    ck_assert(accepted > 0 && accepted < ROUNDS);
}
END_TEST

void add_fuzz_tests(TCase *tests) { tcase_add_loop_test(tests, survives_damage, 0, COUNT(seeds)); }
