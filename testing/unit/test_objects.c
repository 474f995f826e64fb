/* The object stores against a plain model: a neighbour's state for each key. */

#include <string.h>

#include "netlink-mirror/model/objects.h"

#include "support.h"

#define STORE NETSNMP_MIRROR_NEIGHBOURS
#define KEYS  1024

/* 0 where there is no neighbour. */
static uint16_t model[KEYS];
/* The same, from what a watcher has heard. */
static uint16_t heard[KEYS];
static netsnmp_mirror_objects objects;

static const netsnmp_mirror_neighbour *
neighbour(uint32_t number, uint16_t state)
{
    static netsnmp_mirror_neighbour made;

    made.if_index = number / 8;
    netsnmp_mirror_put32(made.link_key, made.if_index);
    made.family = NETSNMP_MIRROR_IPV4;
    made.address[3] = number % 8;
    made.state = state;
    return &made;
}

static void
watch(void *context, const void *before, void *after)
{
    const netsnmp_mirror_neighbour *was = before, *is = after;
    const netsnmp_mirror_neighbour *either = is ? is : was;
    uint32_t        number = either->if_index * 8 + either->address[3];

    assert_ptr_equal(context, heard);
    assert_ptr_equal(netsnmp_mirror_find(&objects, either), after);
    assert_int_equal(was ? was->state : 0, heard[number]);
    assert_int_not_equal(is ? is->state : 0, heard[number]);
    heard[number] = is ? is->state : 0;
}

static void
open_store(void)
{
    memset(model, 0, sizeof(model));
    memset(heard, 0, sizeof(heard));
    assert_int_equal(netsnmp_mirror_objects_open(&objects, STORE, watch, heard), 0);
}

static void
assert_holds_model(void)
{
    netsnmp_btree_cursor cursor;
    const void     *object = netsnmp_mirror_first(&objects, NULL, &cursor);
    uint32_t        number, count = 0;

    assert_memory_equal(heard, model, sizeof(model));
    for (number = 0; number < KEYS; number++) {
        if (!model[number])
            continue;
        assert_non_null(object);
        assert_memory_equal(object, neighbour(number, model[number]),
                            netsnmp_mirror_layout_of(STORE)->facts);
        object = netsnmp_mirror_next(&objects, &cursor);
        count++;
    }
    assert_null(object);
    assert_int_equal(netsnmp_mirror_count(&objects), count);
}

/* Makes the store equal to the model.  Returns 0 if memory ran out. */
static int
merge_model(uint32_t fail_one_in)
{
    const netsnmp_mirror_layout *layout = netsnmp_mirror_layout_of(STORE);
    netsnmp_btree  *dump = netsnmp_btree_create(layout->whole, layout->key);
    netsnmp_mirror_merge merge = { .dump = dump };
    uint32_t        number;

    for (number = 0; number < KEYS; number++) {
        const void     *facts = neighbour(number, model[number]);

        if (model[number])
            memcpy(netsnmp_btree_insert(dump, facts, NULL), facts,
                   layout->facts);
    }
    heap.fail_one_in = fail_one_in;
    while (netsnmp_mirror_merge_some(&objects, &merge))
        continue;
    heap.fail_one_in = 0;
    netsnmp_btree_free(dump);
    return !merge.failed;
}

static void
stamps_only_real_changes_after_the_first_load(void **state)
{
    const netsnmp_mirror_neighbour *held;

    (void) state;
    open_store();
    model[0] = 1;
    merge_model(0);
    objects.stamp = 100;
    held = netsnmp_mirror_find(&objects, neighbour(0, 0));
    netsnmp_mirror_put(&objects, neighbour(0, 1));
    assert_int_equal(held->stamps.changed, 0);
    model[0] = 2;
    merge_model(0);
    assert_int_equal(held->stamps.created, 0);
    assert_int_equal(held->stamps.changed, 100);
    netsnmp_mirror_objects_close(&objects);
}

static void
follows_events_and_snapshots(void **state)
{
    uint32_t        round, i, number, failures = 0;
    size_t          start_bytes;

    (void) state;
    open_store();
    start_bytes = heap.bytes;
    for (round = 0; round < 100; round++) {
        for (i = random_below(2 * KEYS); i > 0; i--) {
            number = random_below(KEYS);
            model[number] = random_below(3);
            if (round % 2)
                continue;       /* the event is lost */
            if (model[number])
                netsnmp_mirror_put(&objects, neighbour(number, model[number]));
            else
                netsnmp_mirror_remove(&objects, neighbour(number, 0));
        }
        while (round % 2 && !merge_model(20))
            failures++;
        assert_holds_model();
    }
    assert_true(failures > 0);
    memset(model, 0, sizeof(model));
    merge_model(0);
    assert_holds_model();
    assert_int_equal(heap.bytes, start_bytes);
    netsnmp_mirror_objects_close(&objects);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(stamps_only_real_changes_after_the_first_load),
        unit_test_case(follows_events_and_snapshots),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
