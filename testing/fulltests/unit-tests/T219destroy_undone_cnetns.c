/* HEADER A row survives a destroy that is undone */

#include "../support/netns_set.h"

static const oid row_status[] =
    { 1, 3, 6, 1, 2, 1, 4, 34, 1, 10, 1, 4, 192, 0, 2, 1 };

int
main(void)
{
    netsnmp_session *session;
    netsnmp_pdu    *pdu;
    int             round;

    ip("link set lo up");
    ip("link add name a type veth peer name b");
    ip("address add 192.0.2.1/24 dev a label a:1");
    apply();
    session = start_agent("ipAddressTable");

    for (round = 0; round < 3; round++) {
        pdu = snmp_pdu_create(SNMP_MSG_SET);
        snmp_add_var(pdu, row_status, OID_LENGTH(row_status), 'i', "6");
        snmp_add_var(pdu, spoiler, OID_LENGTH(spoiler), 'i', "1");
        OK(send_request(session, pdu) == -SNMP_ERR_COMMITFAILED,
           "the destroy fails");

        pdu = snmp_pdu_create(SNMP_MSG_GET);
        snmp_add_null_var(pdu, row_status, OID_LENGTH(row_status));
        OK(send_request(session, pdu) == RS_ACTIVE, "the row is still active");
    }

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
