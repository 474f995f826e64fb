/* The array that grows at its end. */

#include "netlink-mirror/base/array.h"

#include "support.h"

static void
keeps_what_it_accepted_in_order(void **state)
{
    netsnmp_mirror_array array = { 0 };
    uint32_t        added = 0, round, count, *room;

    (void) state;
    heap.fail_one_in = 2;
    for (round = 0; round < 2000; round++) {
        count = 1 + random_below(1U << random_below(10));
        room = netsnmp_mirror_array_extend(&array, sizeof(*room), count);
        for (; room && count; count--) {
            assert_int_equal(*room, 0);
            *room++ = added++;
        }
        assert_int_equal(array.count, added);
    }
    for (count = 0; count < added; count++)
        assert_int_equal(((uint32_t *) array.records)[count], count);
    heap.fail_one_in = 1;
    assert_null(netsnmp_mirror_array_extend(&array, sizeof(*room), array.room));
    free(array.records);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(keeps_what_it_accepted_in_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
