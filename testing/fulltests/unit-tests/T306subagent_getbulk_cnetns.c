/* HEADER A GetBulk as a subagent passes it on gets its values */

#include "../support/netns_test.h"

#include <net-snmp/library/snmpCallbackDomain.h>

#define PLAYPEN ".1.3.6.1.4.1.8072.9999"
#define ROWS 3
#define AGENTX_VERSION 0xc1

extern int      callback_master_num;

/* How many of the repetitions have the right value. */
static int
right_values(netsnmp_session *session, const char *start, u_char range_type)
{
    netsnmp_pdu    *pdu = snmp_pdu_create(SNMP_MSG_GETBULK), *response = NULL;
    netsnmp_variable_list *var;
    oid             name[MAX_OID_LEN], no_end[] = { 0, 0 };
    size_t          length = MAX_OID_LEN;
    int             right = 0;

    read_objid(start, name, &length);
    snmp_pdu_add_variable(pdu, name, length, range_type, no_end, sizeof(no_end));
    pdu->version = AGENTX_VERSION;
    pdu->non_repeaters = 0;
    pdu->max_repetitions = ROWS;
    /* A subagent's PDU keeps the domain of the socket that it came from. */
    pdu->tDomain = netsnmpUDPDomain;
    pdu->tDomainLen = netsnmpUDPDomain_len;
    pdu->flags |= UCD_MSG_FLAG_ALWAYS_IN_VIEW;
    if (snmp_synch_response(session, pdu, &response) == STAT_SUCCESS)
        for (var = response->variables; var; var = var->next_variable)
            right += var->type == ASN_INTEGER && *var->val.integer == right + 1;
    snmp_free_pdu(response);
    return right;
}

int
main(void)
{
    netsnmp_session *session;
    char            line[STRINGMAX];
    int             row;

    ip("link set lo up");
    apply();
    start_loaders("override");
    session = netsnmp_callback_open(callback_master_num, NULL, NULL, NULL);
    for (row = 1; row <= ROWS; row++) {
        snprintf(line, sizeof(line), "override " PLAYPEN ".%d integer %d", row, row);
        netsnmp_config(line);
    }

    OK(right_values(session, PLAYPEN, ASN_PRIV_EXCL_RANGE) == ROWS, "an exclusive range");
    OK(right_values(session, PLAYPEN, ASN_PRIV_INCL_RANGE) == ROWS,
       "an inclusive range that starts before a value");
    OK(right_values(session, PLAYPEN ".1", ASN_PRIV_INCL_RANGE) == ROWS,
       "an inclusive range that starts at a value");

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
