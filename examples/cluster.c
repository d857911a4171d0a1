/* An MPI program that holds its data in slices, and has Pleiad sort, sum and count all of them. */
#include <pleiad/mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLICE = 1000000, AGES = 100 };

static void require(bool condition, const char *complaint) {
    if (condition) return;
    fprintf(stderr, "cluster: %s\n", complaint);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void check(pld_status status) {
    if (status != PLD_OK) require(false, pld_error());
}

/* The ages of all ranks, counted without Pleiad. */
static void count_with_mpi(int64_t counts[AGES], const int32_t *ages, int64_t length) {
    for (int64_t i = 0; i < length; i++) counts[ages[i]]++;
    MPI_Allreduce(MPI_IN_PLACE, counts, AGES, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
}

/* The counts say which age belongs at each position of the sorted whole. */
static bool is_sorted_slice(const int32_t *ages, int64_t length, const int64_t counts[AGES]) {
    int64_t end = 0, passed = counts[0];
    MPI_Scan(&length, &end, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    for (int64_t i = 0, age = 0; i < length; i++) {
        while (passed <= end - length + i) passed += counts[++age];
        if (ages[i] != age) return false;
    }
    return true;
}

int main(int argc, char **argv) {
    int threading, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    check(pld_init_mpi(NULL, MPI_COMM_WORLD));

    /* Slices may differ in length. */
    static int32_t ages[SLICE];
    const int64_t length = SLICE - rank % 10 * 1000;
    for (int64_t i = 0; i < length; i++) ages[i] = (int32_t)((i * i / 7 + rank) % AGES);
    int64_t expected[AGES] = {0};
    count_with_mpi(expected, ages, length);

    /* Every rank makes the same calls. Each slice stays on its rank, and each device counts into
     * its own copy of the histogram. */
    pld_array all = pld_vector_from_local(PLD_I32, length, ages);
    pld_array sum = pld_scalar(PLD_I64), histogram = pld_vector(PLD_I64, AGES);
    pld_distribute(histogram, &(pld_distribution){.kind = PLD_COPY, .combine = PLD_SUM});
    pld_sort(all, PLD_ASCENDING);
    pld_reduce(sum, PLD_SUM, PLD_ALL, all);
    pld_scatter(histogram, PLD_SUM, all, pld_int(1));

    /* A read gives every rank the whole array, and a local read only its own part. */
    int64_t total, counts[AGES];
    check(pld_read_int(&total, sum));
    check(pld_read(counts, sizeof counts, histogram));
    check(pld_read_local(ages, (size_t)length * sizeof *ages, pld_local(all)));

    int64_t expected_total = 0;
    for (int age = 0; age < AGES; age++) {
        require(counts[age] == expected[age], "the histogram is wrong");
        expected_total += age * expected[age];
    }
    require(total == expected_total, "the sum is wrong");
    require(is_sorted_slice(ages, length, expected), "the sorted slice is wrong");
    printf("rank %d has ages %d to %d; the mean of all %lld is %.2f\n", rank, ages[0],
           ages[length - 1], (long long)pld_size(all), (double)total / (double)pld_size(all));

    check(pld_shutdown());
    MPI_Finalize();
    return EXIT_SUCCESS;
}
