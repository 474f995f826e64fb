/* HEADER Sorting a binary array that was filled unsorted */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#define MOST 1000

static int
compare(const void *lhs, const void *rhs)
{
    return *(const int *) lhs - *(const int *) rhs;
}

/* Equal keys went in by address, so they must come out that way. */
static int
sorts_stably(size_t count)
{
    static int      key[MOST];
    netsnmp_container *array = netsnmp_container_get_binary_array();
    int             ordered = 1;
    void           *previous = NULL, *entry;
    size_t          i;

    array->compare = compare;
    netsnmp_binary_array_options_set(array, 1, CONTAINER_KEY_ALLOW_DUPLICATES |
                                     CONTAINER_KEY_UNSORTED);
    for (i = 0; i < count; i++) {
        key[i] = (int) ((count - i) * 7919 % 101);
        CONTAINER_INSERT(array, &key[i]);
    }
    netsnmp_binary_array_options_set(array, 1, CONTAINER_KEY_ALLOW_DUPLICATES);

    for (i = 0; i < CONTAINER_SIZE(array); i++) {
        CONTAINER_GET_AT(array, i, &entry);
        if (previous && (compare(previous, entry) > 0 ||
                         (compare(previous, entry) == 0 && previous >= entry)))
            ordered = 0;
        if (!CONTAINER_FIND(array, &key[i]))
            ordered = 0;
        previous = entry;
    }
    ordered = ordered && CONTAINER_SIZE(array) == count;
    CONTAINER_FREE(array);
    return ordered;
}

int
main(void)
{
    static const size_t counts[] = { 1, 2, 3, 10, 101, 202, MOST };
    size_t          i;

    for (i = 0; i < sizeof(counts) / sizeof(counts[0]); i++)
        OKF(sorts_stably(counts[i]), ("%d entries", (int) counts[i]));
    PLAN(__test_counter);
    return 0;
}
