/* HEADER One SET may name a row of both ifTable and ifXTable */

#include "../support/netns_set.h"

#define LINK 7
#define UP 1
#define DOWN 2

static const oid admin_status[] = { 1, 3, 6, 1, 2, 1, 2, 2, 1, 7, LINK };
static const oid trap_enable[] = { 1, 3, 6, 1, 2, 1, 31, 1, 1, 1, 14, LINK };

static const struct column {
    const oid      *name;
    size_t          length;
} columns[] = {
    { admin_status, OID_LENGTH(admin_status) },
    { trap_enable, OID_LENGTH(trap_enable) }
};

/* Both columns take the values 1 and 2. */
static long
set_both(netsnmp_session *session, int first, const char *value, int spoilt)
{
    netsnmp_pdu    *pdu = snmp_pdu_create(SNMP_MSG_SET);

    snmp_add_var(pdu, columns[first].name, columns[first].length, 'i', value);
    snmp_add_var(pdu, columns[!first].name, columns[!first].length, 'i', value);
    if (spoilt)
        snmp_add_var(pdu, spoiler, OID_LENGTH(spoiler), 'i', "1");
    return send_request(session, pdu);
}

static long
get(netsnmp_session *session, const struct column *column)
{
    netsnmp_pdu    *pdu = snmp_pdu_create(SNMP_MSG_GET);

    snmp_add_null_var(pdu, column->name, column->length);
    return send_request(session, pdu);
}

int
main(void)
{
    netsnmp_session *session;
    int             first;

    ip("link set lo up");
    ip("link add name a index %d type veth peer name b", LINK);
    apply();
    session = start_agent(IF_TABLE ",ifXTable");

    for (first = 0; first < 2; first++) {
        OK(set_both(session, first, "2", 0) == DOWN, "a SET of both succeeds");
        OK(set_both(session, first, "1", 0) == UP, "and so does the next");
        OK(get(session, &columns[0]) == UP, "ifAdminStatus has the value");
        OK(get(session, &columns[1]) == UP, "and so has the other column");

        OK(set_both(session, first, "2", 1) == -SNMP_ERR_COMMITFAILED,
           "a spoilt SET fails");
        OK(get(session, &columns[1]) == UP, "and is undone");
    }

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
