/* HEADER A SET that fails too late to be undone says so */

#include "../support/netns_request.h"

#define LATE ".1.3.6.1.4.1.8072.9999.9998"

static int
fail_late(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
          netsnmp_agent_request_info *reqinfo, netsnmp_request_info *requests)
{
    (void) handler;
    (void) reginfo;
    if (reqinfo->mode == MODE_SET_COMMIT)
        netsnmp_request_set_error(requests, SNMP_ERR_COMMITFAILED);
    return SNMP_ERR_NOERROR;
}

int
main(void)
{
    static const oid late[] = { 1, 3, 6, 1, 4, 1, 8072, 9999, 9998 };
    netsnmp_session *session;

    ip("link set lo up");
    apply();
    session = start_agent("system_mib");
    netsnmp_register_handler(netsnmp_create_handler_registration("late",
                    fail_late, late, OID_LENGTH(late), HANDLER_CAN_RWRITE));

    OK(set(session, LATE ".1=1") == -SNMP_ERR_COMMITFAILED,
       "a lone varbind leaves nothing behind");
    OK(set(session, LATE ".1=1 " LATE ".2=1") == -SNMP_ERR_UNDOFAILED,
       "another one's change stays");

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
