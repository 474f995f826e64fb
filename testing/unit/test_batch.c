/* The events that are kept to be replayed on a dump. */

#include <string.h>

#include "netlink-mirror/model/batch.h"

#include "support.h"

/* An event whose size and contents follow from its number. */
static const netsnmp_mirror_event *
numbered(uint32_t number)
{
    static struct {
        netsnmp_mirror_event event;
        uint32_t        record[64];
    } made;
    size_t          i;

    made.event.size = sizeof(made.event) + 8 * (1 + number % 32);
    for (i = 0; i < COUNT_OF(made.record); i++)
        made.record[i] = number;
    return &made.event;
}

static void
gives_what_it_accepted_in_order(void **state)
{
    netsnmp_mirror_batch batch = { 0 };
    const netsnmp_mirror_event *event;
    uint32_t        added = 0, taken = 0, refused = 0, round, burst;

    (void) state;
    heap.fail_one_in = 3;
    for (round = 0; round < 200; round++) {
        for (burst = random_below(1U << random_below(12)); burst; burst--) {
            if (netsnmp_mirror_batch_add(&batch, numbered(added)) == 0)
                added++;
            else
                refused++;
        }
        while ((event = netsnmp_mirror_batch_take(&batch)) != NULL)
            assert_true(!memcmp(event, numbered(taken++), event->size));
        assert_int_equal(taken, added);
        if (random_below(2)) {
            netsnmp_mirror_batch_free(&batch);
            assert_int_equal(heap.bytes, 0);
        }
    }
    assert_true(refused > 0);
    netsnmp_mirror_batch_free(&batch);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(gives_what_it_accepted_in_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
