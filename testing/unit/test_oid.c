/*
 * From any index to a key.  A seek is right only if no row at or after the
 * index has a smaller key, and quick only if few rows before it have not.
 */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/request/oid.h"

#include "support.h"

#define ROUNDS 200000

static const oid edges[] = { 0, 1, 2, 3, 4, 5, 16, 17, 255, 256, 0xffffffff };

/* Cuts, extends or changes a row's index. */
static netsnmp_mirror_index
disturbed(netsnmp_mirror_index index)
{
    oid             edge = edges[random_below(COUNT_OF(edges))];

    if (random_below(2))
        index.id[random_below(index.length)] = edge;
    if (random_below(3) == 0)
        index.length = random_below(index.length);
    while (random_below(3) == 0 && index.length < 40)
        netsnmp_mirror_index_add(&index, edges[random_below(COUNT_OF(edges))]);
    return index;
}

/* Fills a family and an address, from few enough values to collide often. */
static netsnmp_mirror_index
random_address(uint8_t key[17])
{
    netsnmp_mirror_index index = { 0 };
    size_t          i;

    memset(key, 0, 17);
    key[0] = 1 + random_below(2);
    for (i = 1; i <= 4; i++)
        key[i] = random_below(2) ? 255 : random_below(2);
    netsnmp_mirror_index_add_inet(&index, key[0], key + 1);
    return index;
}

static void
an_inet_key_skips_no_row(void **state)
{
    netsnmp_mirror_index from, row;
    uint8_t         key[17], row_key[17];
    int             round, order;

    (void) state;
    for (round = 0; round < ROUNDS; round++) {
        from = random_address(row_key);
        assert_true(netsnmp_mirror_inet_key(&from, 0, key, key + 1));
        assert_true(!memcmp(key, row_key, sizeof(key)));

        from = disturbed(from);
        netsnmp_mirror_inet_key(&from, 0, key, key + 1);
        row = random_address(row_key);
        order = snmp_oid_compare(row.id, row.length, from.id, from.length);
        assert_int_equal(netsnmp_mirror_index_compare(&row, &from), order);
        if (order >= 0)
            assert_true(memcmp(row_key, key, sizeof(key)) >= 0);
        else
            assert_true(memcmp(row_key, key, sizeof(key)) <= 0);
    }
}

static void
the_least_if_index_is_exact(void **state)
{
    netsnmp_mirror_index from, row = { 1, { 0 } };
    uint32_t        least;
    int             round;

    (void) state;
    for (round = 0; round < ROUNDS; round++) {
        from = disturbed(row);
        row.id[0] = 1 + random_below(6);
        assert_int_equal(netsnmp_mirror_index_least(&from, &least) &&
                         row.id[0] >= least,
                         snmp_oid_compare(row.id, 1, from.id, from.length) >= 0);
    }
}

static void
masks_every_prefix_length(void **state)
{
    uint8_t         mask[4];
    unsigned        length;

    (void) state;
    for (length = 0; length <= 32; length++) {
        netsnmp_mirror_mask(mask, NULL, sizeof(mask), length);
        assert_int_equal(netsnmp_mirror_get32(mask),
                         (uint32_t) (0xffffffff00000000 >> length));
    }
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(an_inet_key_skips_no_row),
        unit_test_case(the_least_if_index_is_exact),
        unit_test_case(masks_every_prefix_length),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
