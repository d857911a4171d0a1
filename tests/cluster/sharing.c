/* Work that several devices share: combined copies, splits over GPUs, and eigenvalues. */
#include "tests/reference/operation.h"
#include "tests/support/helpers.h"

#include <stdlib.h>

static void combine_copies(const struct operation *operation, pld_type type, int devices) {
    enum { PLACES = 37, COUNT = 900, ROUNDS = 2 };
    uint64_t random = row_seed();
    struct call call = {.operation = operation};
    EXPECT(scatter_family.plan(&call, type, vector_shape(COUNT), &random));
    const pld_reducer *op = call.needs[0].combine;
    const enum data data = op == PLD_PRODUCT ? DATA_UNITS : DATA_WHOLE; /* every order is exact */

    double weights[MOST_PEERS] = {0};
    for (int i = 0; i < devices; i++) weights[peer_count() - 1 - i] = 1;
    const struct recipe recipes[] = {
        {.type = type, .shape = vector_shape(PLACES), .data = data},
        {.type = PLD_I32, .shape = vector_shape(COUNT), .storage = STORAGE_UNWRITTEN},
        {.type = type, .shape = vector_shape(COUNT), .data = data}};
    for (int i = 0; i < COUNT(recipes); i++) call.operands[i] = mirror_create(&recipes[i], &random);
    const struct model *out = &call.operands[0], *indices = &call.operands[1];
    spread_over_peers(out->array, (pld_distribution){.kind = PLD_COPY, .combine = op}, weights);
    IN_BLOCKS(indices->array, NULL);

    for (int round = 0; round < ROUNDS; round++) {
        /* The last place is never named, and keeps its value. */
        void *packed = random_indices(PLD_I32, COUNT, PLACES - 1, &random);
        OK(pld_write(indices->array, packed, model_bytes(indices)));
        model_write(indices, packed);
        free(packed);
        for (int i = 0; i < 3; i++) {
            scatter_family.submit(&call);
            EXPECT(scatter_family.compute(&call));
            /* Nothing was rounded, but the sign of a zero is open. */
            for (int64_t at = 0; i < 2 && at < PLACES; at++)
                model_set(out, 0, at, (struct estimate){model_get(out, 0, at), 0});
        }
        if (round == ROUNDS - 1) spread_apply(out->array, random_spread(&random), NULL, &random);
        packed = allocate(PLACES, element_types[type].size);
        OK(pld_read(packed, model_bytes(out), out->array));
        model_expect(out, packed);
        free(packed);
    }
    mirror_finish_all();
}

/* Three scatters come before each read, and the values from before them must count once. */
START_TEST(combined_copies_give_one_result) {
    if (!start_runtime(setting_at(_i))) return;
    const struct operation *operation;
    for (int i = 0; (operation = scatter_family.operation(i)); i++)
        for (pld_type type = PLD_I32; type <= PLD_F64; type++)
            for (int devices = 1; devices <= peer_count(); devices++)
                if (begin_row("%s, %s, %d copies", operation->name, element_types[type].name,
                              devices))
                    combine_copies(operation, type, devices);
}
END_TEST

START_TEST(other_uses_see_what_copies_have_gathered) {
    enum { PLACES = 10, EACH = 60 };
    if (!start_runtime(setting_at(_i))) return;
    const pld_array out = ramp(PLACES), indices = pld_vector(PLD_I64, (int64_t)PLACES * EACH);
    spread_over_peers(out, (pld_distribution){.kind = PLD_COPY, .combine = PLD_SUM}, NULL);
    IN_BLOCKS(indices, NULL);
    pld_divide(indices, pld_index(0), pld_int(EACH));

    name_row("an operation in place");
    pld_scatter(out, PLD_SUM, indices, pld_int(1));
    pld_add(out, out, out);
    pld_scatter(out, PLD_SUM, indices, pld_int(1));
    EXPECT_RAMP(out, 3 * EACH, 2);

    name_row("overwriting all, and a part");
    pld_scatter(out, PLD_SUM, indices, pld_int(1));
    pld_copy(out, pld_index(0));
    pld_scatter(out, PLD_SUM, indices, pld_int(1));
    pld_copy(pld_at(out, 0), pld_int(-1));
    EXPECT(value_of(pld_at(out, 0)) == -1);
    EXPECT_RAMP(pld_slice(out, 1, PLACES), EACH + 1, 1);

    name_row("another reducer");
    pld_scatter(out, PLD_SUM, indices, pld_int(1));
    pld_scatter(out, PLD_MIN, indices, pld_int(5));
    EXPECT_RAMP(out, 5, 0);

    name_row("the output as x");
    pld_scatter(out, PLD_SUM, indices, pld_int(1));
    pld_scatter(out, PLD_SUM, indices, pld_at(out, 0));
    EXPECT_RAMP(out, (5 + EACH) * (1 + EACH), 0);

    name_row("an index out of range on the last device");
    pld_copy(pld_at(indices, PLACES * EACH - 1), pld_int(PLACES));
    pld_scatter(out, PLD_SUM, indices, pld_int(1));
    FAILS(pld_negate(pld_vector(PLD_F64, PLACES), out), PLD_E_VALUE, "pld_scatter");
    pld_copy(out, pld_int(0));
    pld_scatter(out, PLD_SUM, pld_slice(indices, 0, EACH), pld_int(1));
    EXPECT(value_of(pld_at(out, 0)) == EACH);
    EXPECT_RAMP(pld_slice(out, 1, PLACES), 0, 0);
}
END_TEST

START_TEST(pld_gpus_splits_over_so_many) {
    enum { LENGTH = 1 << 20 };
    if (!start_runtime(setting_at(_i))) return;
    for (int count = 1; count <= pld_gpu_count(); count++) {
        name_row("pld_gpus(%d)", count);
        pld_use(pld_gpus(count));
        counted();
        const pld_array x = ramp(LENGTH), y = pld_like(x);
        DONE(pld_add(y, x, x));
        const pld_counters gain = counted();
        EXPECT(gain.gpu_tasks >= count && gain.cpu_tasks == 0);
        EXPECT(gain.bytes_to_gpus + gain.bytes_from_gpus + gain.bytes_between_devices == 0);

        int owners = 0;
        for (int gpu = 0; gpu < pld_gpu_count(); gpu++) {
            const struct range range = owned_by(y, gpu);
            if (range.from == range.to) continue;
            owners++;
            EXPECT(llabs(range.to - range.from - LENGTH / count) < LENGTH / 100);
        }
        EXPECT(owners == count);

        name_row("cut for %d GPUs, and used on all", count);
        pld_use(pld_gpus(pld_gpu_count()));
        pld_sort(y, PLD_DESCENDING);
        EXPECT_RAMP(y, 2 * (LENGTH - 1), -2);
        for (int gpu = 0; gpu < pld_gpu_count(); gpu++) EXPECT(owned_by(y, gpu).to > 0);
    }
}
END_TEST

/* The second difference, whose eigenvalues are 2 - 2 cos(k pi / (order + 1)). */
START_TEST(eigenvalues_are_shared_out) {
    if (!start_runtime(setting_at(_i))) return;
    const int64_t order = setting_at(_i)->gpu ? 60000 : 3000;
    const pld_array diagonal = pld_vector(PLD_F64, order), out = pld_vector(PLD_F64, order);
    const pld_array off_diagonal = pld_vector(PLD_F64, order - 1);
    /* On one device, so that no other has a task but for its share of the eigenvalues. */
    ON_DEVICE(diagonal, 0);
    ON_DEVICE(off_diagonal, 0);
    pld_copy(diagonal, pld_int(2));
    pld_copy(off_diagonal, pld_int(-1));
    OK(pld_sync());

    counted();
    const int64_t before = own_tasks();
    DONE(pld_tridiag_eigenvalues(out, diagonal, off_diagonal, NULL));
    EXPECT(own_tasks() > before);
    const pld_counters gain = counted();
    EXPECT(gain.cpu_tasks >= pld_device_count() - pld_gpu_count());
    EXPECT(gain.gpu_tasks >= pld_gpu_count());

    double *values = allocate(order, sizeof *values);
    OK(pld_read(values, (size_t)order * sizeof *values, out));
    for (int64_t k = 1; k <= order; k++)
        EXPECT(fabs(values[k - 1] - 2 + 2 * cos(M_PI * (double)k / (double)(order + 1))) <
               64 * DBL_EPSILON);
    free(values);
}
END_TEST

void add_sharing_tests(Suite *suite) {
    add_test_in(suite, combined_copies_give_one_result, WITH_PEERS " two-memories");
    add_test_in(suite, other_uses_see_what_copies_have_gathered, WITH_PEERS " one-tile");
    add_test_in(suite, pld_gpus_splits_over_so_many, "gpus");
    add_test_in(suite, eigenvalues_are_shared_out, WITH_PEERS " gpu-one-tile unlike-ranks");
}
