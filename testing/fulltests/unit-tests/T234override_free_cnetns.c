/* HEADER An override's value is freed with the last copy of its handler */

#include "../support/netns_request.h"

#define OUTER ".1.3.6.1.4.1.8072.9999.1"
#define INNER OUTER ".5"
#define PRIORITY 255
#define ROUNDS 200
#define VALUE_SIZE 800

static void
add(const char *name, const char *type, const char *value)
{
    char            line[STRINGMAX];

    snprintf(line, sizeof(line), "override %s %s %s", name, type, value);
    /* netsnmp_config() would keep the line, which looks like a leak. */
    netsnmp_config_remember(line);
    netsnmp_config_process_memories();
}

static int
drop(const char *text)
{
    oid             name[MAX_OID_LEN];
    size_t          length = MAX_OID_LEN;

    return read_objid(text, name, &length) &&
        unregister_mib_priority(name, length, PRIORITY) == MIB_UNREGISTERED_OK;
}

int
main(void)
{
    netsnmp_session *session;
    char            value[VALUE_SIZE + 1] = "";
    long            before, growth;
    int             round, dropped = 0;

    ip("link set lo up");
    apply();
    session = start_agent("override");

    /* The inner one splits the outer, which copies its handler. */
    add(OUTER, "integer", "7");
    add(INNER, "integer", "8");
    OK(drop(INNER), "an override inside another is removed");
    OK(request(session, SNMP_MSG_GET, OUTER) == 7, "the other keeps its value");
    OK(drop(OUTER), "and is removed too");

    memset(value, 'x', VALUE_SIZE);
    before = HEAP_IN_USE();
    for (round = 0; round < ROUNDS; round++) {
        add(OUTER, "octet_str", value);
        dropped += drop(OUTER);
    }
    growth = HEAP_IN_USE() - before;
    OK(dropped == ROUNDS, "many come and go");
    OKF(growth < ROUNDS * VALUE_SIZE / 4,
        ("the heap grows by %ld bytes" UNLESS_NO_HEAP, growth));

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
