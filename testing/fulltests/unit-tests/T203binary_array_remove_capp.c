/* HEADER Removing from either end of a binary array */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#define KEYS 64
#define STEPS 20000

static int      key[KEYS];
static int      present[KEYS];

static int
compare(const void *lhs, const void *rhs)
{
    return *(const int *) lhs - *(const int *) rhs;
}

static int
equals_model(netsnmp_container *array)
{
    netsnmp_iterator *it = CONTAINER_ITERATOR(array);
    void           *entry = ITERATOR_FIRST(it);
    int             equal = 1, i;

    for (i = 0; equal && i < KEYS; i++) {
        if (present[i]) {
            equal = entry == &key[i];
            entry = ITERATOR_NEXT(it);
        }
    }
    ITERATOR_RELEASE(it);
    return equal && entry == NULL;
}

int
main(void)
{
    netsnmp_container *array = netsnmp_container_get_binary_array();
    netsnmp_container *copy;
    uint32_t        seed = 1;
    int             step, i;

    array->compare = compare;
    for (i = 0; i < KEYS; i++)
        key[i] = i;

    for (step = 0; step < STEPS && equals_model(array); step++) {
        seed = seed * 1103515245 + 12345;
        i = (int) (seed >> 16) % KEYS;
        if (present[i])
            CONTAINER_REMOVE(array, &key[i]);
        else
            CONTAINER_INSERT(array, &key[i]);
        present[i] = !present[i];
    }
    OKF(step == STEPS, ("equal to a model for %d of %d steps", step, STEPS));

    copy = CONTAINER_DUP(array, NULL, 0);
    OK(equals_model(copy), "a copy holds the same entries");
    CONTAINER_FREE(copy);

    for (i = 0; i < KEYS && equals_model(array); i++) {
        if (present[i])
            CONTAINER_REMOVE(array, &key[i]);
        present[i] = 0;
    }
    OK(i == KEYS && CONTAINER_SIZE(array) == 0, "drained from the front");

    CONTAINER_FREE(array);
    PLAN(__test_counter);
    return 0;
}
