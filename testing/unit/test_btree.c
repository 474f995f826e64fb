/* The B+-tree against a plain model: an array with a slot for every key. */

#include <string.h>

#include <net-snmp/library/btree.h>

#include "support.h"

#define KEYS        6000
#define MAX_RECORD  400

typedef struct {
    size_t          record_size;
    size_t          key_size;
    size_t          number_at;  /* where in the key its two varying bytes are */
} shape;

/* Every path of the key comparison; the last shape makes a deep tree. */
static const shape shapes[] = {
    { 2, 2, 0 }, { 7, 3, 1 }, { 16, 4, 1 }, { 16, 7, 3 }, { 8, 8, 6 },
    { 24, 13, 7 }, { 40, 24, 15 }, { MAX_RECORD, 300, 298 },
};

typedef struct {
    shape           shape;
    netsnmp_btree  *tree;
    size_t          size;
    unsigned char   fill[KEYS]; /* the byte after the key; 0 if absent */
} model;

static const unsigned char *
record_of(const model *m, uint32_t number, int fill)
{
    static unsigned char record[MAX_RECORD];

    memset(record, fill, m->shape.record_size);
    memset(record, 0xa5, m->shape.key_size);
    /* Spread out, to use both bytes' sign bits. */
    record[m->shape.number_at] = (unsigned char) (number * 10 >> 8);
    record[m->shape.number_at + 1] = (unsigned char) (number * 10);
    return record;
}

static void
expect_record(const model *m, const void *record, uint32_t number)
{
    if (number == KEYS || !m->fill[number]) {
        assert_null(record);
        return;
    }
    assert_non_null(record);
    assert_true(!memcmp(record, record_of(m, number, m->fill[number]),
                        m->shape.record_size));
}

static uint32_t
first_from(const model *m, uint32_t number)
{
    while (number < KEYS && !m->fill[number])
        number++;
    return number;
}

static void
check_everything(const model *m)
{
    netsnmp_btree_cursor cursor;
    uint32_t        number = first_from(m, 0);

    assert_int_equal(netsnmp_btree_size(m->tree), m->size);
    expect_record(m, netsnmp_btree_seek(m->tree, NULL, &cursor), number);
    while (number < KEYS) {
        number = first_from(m, number + 1);
        expect_record(m, netsnmp_btree_next(&cursor), number);
    }
    assert_null(netsnmp_btree_next(&cursor));
}

static void
check_lookup(const model *m, uint32_t number)
{
    expect_record(m, netsnmp_btree_find(m->tree, record_of(m, number, 0)),
                  number);
    expect_record(m, netsnmp_btree_seek(m->tree, record_of(m, number, 0), NULL),
                  first_from(m, number));
}

/* Returns 0 if the tree ran out of memory. */
static int
add(model *m, uint32_t number)
{
    int             created = -1;
    unsigned char  *record;

    record = netsnmp_btree_insert(m->tree, record_of(m, number, 0xee), &created);
    assert_int_equal(created, record && !m->fill[number]);
    if (!record) {
        assert_true(heap.fail_one_in && !m->fill[number]);
        return 0;
    }
    assert_true(!memcmp(record, record_of(m, number, m->fill[number]),
                        m->shape.record_size));
    m->size += (size_t) created;
    m->fill[number] = (unsigned char) (1 + random_below(255));
    memcpy(record, record_of(m, number, m->fill[number]), m->shape.record_size);
    return 1;
}

static void
drop(model *m, uint32_t number)
{
    const void     *key = record_of(m, number, 0);
    size_t          calls = heap.calls;

    if (m->fill[number] && random_below(2))
        key = netsnmp_btree_find(m->tree, key);
    assert_int_equal(netsnmp_btree_remove(m->tree, key), m->fill[number] != 0);
    assert_int_equal(heap.calls, calls);
    m->size -= m->fill[number] != 0;
    m->fill[number] = 0;
}

/* Grows and shrinks a tree in turn.  Returns how many inserts failed. */
static size_t
churn(const shape *s, uint32_t fail_one_in)
{
    model           m = { *s, NULL, 0, { 0 } };
    size_t          failures = 0, empty_bytes;
    uint32_t        phase, i, number = 0, stride;

    m.tree = netsnmp_btree_create(s->record_size, s->key_size);
    empty_bytes = heap.bytes;
    heap.fail_one_in = fail_one_in;
    for (phase = 0; phase < 12; phase++) {
        /* Random, ascending and descending keys. */
        stride = phase % 3 == 1 ? 1 : KEYS - 1;
        for (i = 0; i < 2 * KEYS; i++) {
            number = phase % 3 && random_below(500) ?
                (number + stride) % KEYS : random_below(KEYS);
            if (random_below(100) < (phase % 2 ? 3U : 85U))
                failures += !add(&m, number);
            else
                drop(&m, number);
            check_lookup(&m, random_below(2) ? number : random_below(KEYS));
        }
        check_everything(&m);
    }
    for (number = 0; number < KEYS; number++)
        drop(&m, number);
    check_everything(&m);
    assert_int_equal(heap.bytes, empty_bytes);
    heap.fail_one_in = 0;
    netsnmp_btree_free(m.tree);
    return failures;
}

static void
follows_the_model(void **state)
{
    size_t          i;

    (void) state;
    for (i = 0; i < COUNT_OF(shapes); i++)
        assert_int_equal(churn(&shapes[i], 0), 0);
}

static void
loses_nothing_when_memory_runs_out(void **state)
{
    (void) state;
    assert_true(churn(&shapes[COUNT_OF(shapes) - 1], 2) > 100);
    heap.fail_one_in = 1;
    assert_null(netsnmp_btree_create(8, 4));
}

static void
refuses_impossible_sizes(void **state)
{
    (void) state;
    assert_null(netsnmp_btree_create(8, 0));
    assert_null(netsnmp_btree_create(8, 9));
    assert_null(netsnmp_btree_create(SIZE_MAX, 4));
    netsnmp_btree_free(NULL);
}

static void
inserts_a_key_held_in_another_record(void **state)
{
    netsnmp_btree  *tree = netsnmp_btree_create(2, 1);
    unsigned char   key = 255, *record = netsnmp_btree_insert(tree, &key, NULL);

    (void) state;
    while (key-- > 0) {
        record[1] = key;
        record = netsnmp_btree_insert(tree, &record[1], NULL);
        assert_int_equal(record[0], key);
    }
    netsnmp_btree_free(tree);
}

#define LOAD        100000U
#define LOAD_RECORD 32

static uint32_t ascending(uint32_t i) { return i; }
static uint32_t descending(uint32_t i) { return LOAD - i; }
static uint32_t nearly_ascending(uint32_t i) { return i ^ 13; }
static uint32_t in_passes(uint32_t i) { return i % 5000 * 100 + i / 5000; }
static uint32_t scattered(uint32_t i) { return i * 2654435761U; }
static uint32_t at_random(uint32_t i) { return random_below(~0U) ^ i; }

static const void *
load_key(uint32_t number)
{
    static unsigned char key[4];
    int             i;

    for (i = 0; i < 4; i++)
        key[i] = (unsigned char) (number >> (24 - 8 * i));
    return key;
}

static netsnmp_btree *
load(uint32_t (*order)(uint32_t))
{
    netsnmp_btree  *tree = netsnmp_btree_create(LOAD_RECORD, 4);
    uint32_t        i;

    assert_in_range(heap.bytes, 1, 128);
    for (i = 0; i < LOAD; i++) {
        void           *record =
            netsnmp_btree_insert(tree, load_key(order(i)), NULL);

        assert_true(record && (uintptr_t) record % _Alignof(max_align_t) == 0);
    }
    return tree;
}

/* Frees the tree, and returns how much of its memory held records. */
static size_t
percent_used(netsnmp_btree *tree)
{
    size_t          percent =
        100 * netsnmp_btree_size(tree) * LOAD_RECORD / heap.bytes;

    netsnmp_btree_free(tree);
    return percent;
}

static void
packs_its_records(void **state)
{
    (void) state;
    assert_in_range(percent_used(load(ascending)), 93, 100);
    assert_in_range(percent_used(load(descending)), 93, 100);
    assert_in_range(percent_used(load(nearly_ascending)), 93, 100);
    assert_in_range(percent_used(load(at_random)), 75, 100);
    assert_in_range(percent_used(load(in_passes)), 65, 100);
    assert_in_range(percent_used(load(scattered)), 65, 100);
}

static void
gives_memory_back(void **state)
{
    netsnmp_btree  *tree = load(ascending);
    uint32_t        i;

    (void) state;
    for (i = 0; i < 2 * LOAD; i++)
        netsnmp_btree_remove(tree, load_key(random_below(LOAD)));
    assert_in_range(netsnmp_btree_size(tree), LOAD / 10, LOAD / 5);
    assert_in_range(percent_used(tree), 62, 100);
}

static void
takes_whole_records_after_it_is_cleared(void **state)
{
    netsnmp_btree  *tree = load(ascending);
    unsigned char   record[LOAD_RECORD] = { [3] = 9 };

    (void) state;
    netsnmp_btree_clear(tree);
    assert_in_range(heap.bytes, 1, 128);
    assert_null(netsnmp_btree_seek(tree, NULL, NULL));
    for (; record[LOAD_RECORD - 1] < 3; record[LOAD_RECORD - 1]++) {
        assert_non_null(netsnmp_btree_put(tree, record));
        assert_memory_equal(netsnmp_btree_find(tree, load_key(9)), record, LOAD_RECORD);
    }
    assert_int_equal(netsnmp_btree_size(tree), 1);
    netsnmp_btree_free(tree);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(follows_the_model),
        unit_test_case(loses_nothing_when_memory_runs_out),
        unit_test_case(refuses_impossible_sizes),
        unit_test_case(inserts_a_key_held_in_another_record),
        unit_test_case(packs_its_records),
        unit_test_case(gives_memory_back),
        unit_test_case(takes_whole_records_after_it_is_cleared),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
