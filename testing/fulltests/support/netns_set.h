/* SETs to an agent in the test's own process, for cnetns tests. */
#ifndef NETNS_SET_H
#define NETNS_SET_H

#include "netns_test.h"

#define AGENT "udp:127.0.0.1:1161"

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

/* Serves these modules and the spoiler, and returns a session to them. */
static netsnmp_session *
start_agent(const char *modules)
{
    char            access[] = "rwcommunity test 127.0.0.1";
    char            peer[] = AGENT;
    u_char          community[] = "test";
    netsnmp_session settings;

    netsnmp_config_remember(access);
    start_loaders(modules);
    netsnmp_register_handler(netsnmp_create_handler_registration("spoiler",
                    spoil, spoiler, OID_LENGTH(spoiler), HANDLER_CAN_RWRITE));
    netsnmp_agent_listen_on(AGENT);

    snmp_sess_init(&settings);
    settings.version = SNMP_VERSION_2c;
    settings.peername = peer;
    settings.community = community;
    settings.community_len = sizeof(community) - 1;
    return snmp_open(&settings);
}

#endif /* NETNS_SET_H */
