/* HEADER Appending to a fifo container */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#define KEYS 8

static int
compare(const void *lhs, const void *rhs)
{
    return *(const int *) lhs - *(const int *) rhs;
}

static void
spell(void *key, void *text)
{
    char           *end = strchr(text, '\0');

    end[0] = (char) ('0' + *(int *) key);
    end[1] = '\0';
}

static void
expect(netsnmp_container *fifo, const char *keys, const char *when)
{
    char            text[KEYS + 1] = "";

    CONTAINER_FOR_EACH(fifo, spell, text);
    OKF(strcmp(text, keys) == 0 && CONTAINER_SIZE(fifo) == strlen(keys),
        ("%s: holds \"%s\", expected \"%s\"", when, text, keys));
}

int
main(void)
{
    static const int key[KEYS] = { 0, 1, 2, 3, 4, 5, 6, 7 };
    netsnmp_container *fifo;

    netsnmp_container_init_list();
    fifo = netsnmp_container_find("fifo");
    fifo->compare = compare;

    CONTAINER_INSERT(fifo, &key[3]);
    CONTAINER_INSERT(fifo, &key[1]);
    CONTAINER_INSERT(fifo, &key[2]);
    expect(fifo, "312", "after three appends");

    CONTAINER_REMOVE(fifo, &key[2]);
    CONTAINER_INSERT(fifo, &key[4]);
    expect(fifo, "314", "after the tail was removed");

    CONTAINER_REMOVE(fifo, &key[1]);
    CONTAINER_INSERT(fifo, &key[5]);
    expect(fifo, "345", "after the middle was removed");

    while (CONTAINER_SIZE(fifo))
        CONTAINER_REMOVE(fifo, NULL);
    CONTAINER_INSERT(fifo, &key[6]);
    CONTAINER_INSERT(fifo, &key[0]);
    expect(fifo, "60", "after being drained");

    CONTAINER_CLEAR(fifo, NULL, NULL);
    CONTAINER_INSERT(fifo, &key[7]);
    CONTAINER_INSERT(fifo, &key[1]);
    expect(fifo, "71", "after being cleared");

    CONTAINER_CLEAR(fifo, NULL, NULL);
    CONTAINER_FREE(fifo);
    netsnmp_container_free_list();
    PLAN(__test_counter);
    return 0;
}
