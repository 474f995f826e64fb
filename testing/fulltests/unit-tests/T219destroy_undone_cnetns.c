/* HEADER A row survives a destroy that is undone */

#include "../support/netns_test.h"

#define AGENT "udp:127.0.0.1:1161"

static const oid row_status[] =
    { 1, 3, 6, 1, 2, 1, 4, 34, 1, 10, 1, 4, 192, 0, 2, 1 };
static const oid spoiler[] = { 1, 3, 6, 1, 4, 1, 8072, 9999, 9999, 0 };

/* Fails a SET as late as possible, so that its other varbinds are undone. */
static int
spoil(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
      netsnmp_agent_request_info *reqinfo, netsnmp_request_info *requests)
{
    (void) handler;
    (void) reginfo;
    if (reqinfo->mode == MODE_SET_ACTION)
        netsnmp_request_set_error(requests, SNMP_ERR_COMMITFAILED);
    return SNMP_ERR_NOERROR;
}

/* The first value of the response, or minus its error status. */
static long
send_request(netsnmp_session *session, netsnmp_pdu *pdu)
{
    netsnmp_pdu    *response = NULL;
    long            result = -SNMP_ERR_GENERR;

    if (snmp_synch_response(session, pdu, &response) != STAT_SUCCESS)
        return result;
    if (response->errstat)
        result = -response->errstat;
    else if (response->variables->type == ASN_INTEGER)
        result = *response->variables->val.integer;
    snmp_free_pdu(response);
    return result;
}

int
main(void)
{
    char            access[] = "rwcommunity test 127.0.0.1";
    char            peer[] = AGENT;
    u_char          community[] = "test";
    netsnmp_session settings, *session;
    netsnmp_pdu    *pdu;
    int             round;

    ip("link set lo up");
    ip("link add name a type veth peer name b");
    ip("address add 192.0.2.1/24 dev a label a:1");
    apply();
    netsnmp_config_remember(access);
    start_loaders("ipAddressTable");
    netsnmp_register_handler(netsnmp_create_handler_registration("spoiler",
                    spoil, spoiler, OID_LENGTH(spoiler), HANDLER_CAN_RWRITE));
    netsnmp_agent_listen_on(AGENT);

    snmp_sess_init(&settings);
    settings.version = SNMP_VERSION_2c;
    settings.peername = peer;
    settings.community = community;
    settings.community_len = sizeof(community) - 1;
    session = snmp_open(&settings);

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
