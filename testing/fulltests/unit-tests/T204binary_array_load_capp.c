/* HEADER Loading a binary array with one sort */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#define ENTRIES 1000

static int      key[ENTRIES];
static int      rejected;

static int
compare(const void *lhs, const void *rhs)
{
    return *(const int *) lhs - *(const int *) rhs;
}

static void
reject(void *entry, void *context)
{
    netsnmp_container *array = context;
    int            *kept = CONTAINER_FIND(array, entry);

    if (kept && kept < (int *) entry)
        rejected++;
}

static netsnmp_container *
new_array(u_int options)
{
    netsnmp_container *array = netsnmp_container_get_binary_array();

    array->compare = compare;
    netsnmp_binary_array_options_set(array, 1, options);
    return array;
}

/* Inserting one by one is the reference, for what is held and what is not. */
static void
check_load(u_int options, int held_before)
{
    netsnmp_container *plain = new_array(options);
    netsnmp_container *loaded = new_array(options);
    int             refused = 0, refused_early = 0, same, i;
    void           *expected, *entry;

    rejected = 0;
    for (i = 0; i < ENTRIES; i++) {
        if (i == held_before)
            netsnmp_binary_array_load_begin(loaded);
        refused += CONTAINER_INSERT(plain, &key[i]) != 0;
        refused_early += CONTAINER_INSERT(loaded, &key[i]) != 0;
    }
    netsnmp_binary_array_load_end(loaded, reject);

    same = CONTAINER_SIZE(loaded) == CONTAINER_SIZE(plain);
    for (i = 0; same && (size_t) i < CONTAINER_SIZE(plain); i++) {
        CONTAINER_GET_AT(plain, i, &expected);
        CONTAINER_GET_AT(loaded, i, &entry);
        same = entry == expected;
    }
    OKF(same, ("options %u, %d before: same entries", options, held_before));
    OKF(rejected + refused_early == refused,
        ("%d rejected and %d refused, of %d", rejected, refused_early, refused));
    OK(loaded->flags == options, "the options are back");
    CONTAINER_FREE(plain);
    CONTAINER_FREE(loaded);
}

int
main(void)
{
    netsnmp_container *other;
    int             i;

    for (i = 0; i < ENTRIES; i++)
        key[i] = i * 7919 % 307;
    check_load(0, 0);
    check_load(0, 400);
    check_load(CONTAINER_KEY_ALLOW_DUPLICATES, 0);
    check_load(CONTAINER_KEY_ALLOW_DUPLICATES, 400);

    other = new_array(0);
    netsnmp_container_add_index(other, new_array(0));
    netsnmp_binary_array_load_begin(other);
    OK(other->flags == 0, "an array with a second index is left alone");
    CONTAINER_FREE(other);

    netsnmp_container_init_list();
    other = netsnmp_container_find("fifo");
    netsnmp_binary_array_load_begin(other);
    OK(other->flags == 0, "a list is left alone");
    netsnmp_binary_array_load_end(other, NULL);
    CONTAINER_FREE(other);
    netsnmp_container_free_list();

    PLAN(__test_counter);
    return 0;
}
