/* HEADER An inclusive GetNext goes on after its GET has been delegated */

#include "../support/netns_test.h"

#include <net-snmp/library/snmpCallbackDomain.h>

#define AGENTX_VERSION 0xc1
#define VALUE 7

extern int      callback_master_num;

static const oid table[] = { 1, 3, 6, 1, 4, 1, 8072, 9999 };
static const oid row[] = { 1, 3, 6, 1, 4, 1, 8072, 9999, 1 };

static void
answer_no_such_row(unsigned int alarm, void *request)
{
    (void) alarm;
    ((netsnmp_request_info *) request)->delegated = 0;
}

/* It finds its row at once, but has to wait to learn that another is missing. */
static int
serve(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
      netsnmp_agent_request_info *reqinfo, netsnmp_request_info *request)
{
    static const struct timeval soon = { 0, 1000 };

    (void) handler;
    (void) reginfo;
    if (reqinfo->mode == MODE_GET) {
        request->delegated = 1;
        snmp_alarm_register_hr(soon, 0, answer_no_such_row, request);
    } else {
        snmp_set_var_objid(request->requestvb, row, OID_LENGTH(row));
        snmp_set_var_typed_integer(request->requestvb, ASN_INTEGER, VALUE);
    }
    return SNMP_ERR_NOERROR;
}

static int      answers, right_answers;

static int
note_answer(int operation, netsnmp_session *session, int id, netsnmp_pdu *pdu, void *data)
{
    (void) session;
    (void) id;
    (void) data;
    answers++;
    right_answers += operation == NETSNMP_CALLBACK_OP_RECEIVED_MESSAGE &&
        pdu->variables->type == ASN_INTEGER && *pdu->variables->val.integer == VALUE;
    return 1;
}

int
main(void)
{
    netsnmp_pdu    *pdu = snmp_pdu_create(SNMP_MSG_GETNEXT);
    oid             no_end[] = { 0, 0 };
    netsnmp_session *session;

    ip("link set lo up");
    apply();
    start_loaders("override");
    netsnmp_register_handler(netsnmp_create_handler_registration("slow", serve, table,
                                             OID_LENGTH(table), HANDLER_CAN_RONLY));
    session = netsnmp_callback_open(callback_master_num, NULL, NULL, NULL);

    /* As a subagent passes it on. */
    snmp_pdu_add_variable(pdu, table, OID_LENGTH(table), ASN_PRIV_INCL_RANGE, no_end,
                          sizeof(no_end));
    pdu->version = AGENTX_VERSION;
    pdu->tDomain = netsnmpUDPDomain;
    pdu->tDomainLen = netsnmpUDPDomain_len;
    pdu->flags |= UCD_MSG_FLAG_ALWAYS_IN_VIEW;
    OK(snmp_async_send(session, pdu, note_answer, NULL), "the request is sent");
    while (!answers)
        agent_check_and_process(1);
    OK(right_answers == 1, "the answer is the first row");

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
