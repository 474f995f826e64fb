#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "agent_global_vars.h"

#include "agent_queue.h"

/* snmp_agent.c exports these, but no header declares them. */
extern netsnmp_agent_session *netsnmp_agent_queued_list;
int             netsnmp_add_queued(netsnmp_agent_session *asp);
int             netsnmp_handle_request(netsnmp_agent_session *asp, int status);

int
netsnmp_mirror_is_read(const netsnmp_agent_session *asp)
{
    return asp->pdu->command == SNMP_MSG_GET || asp->pdu->command == SNMP_MSG_GETNEXT ||
        asp->pdu->command == SNMP_MSG_GETBULK;
}

static int
is_same_data(const void *one, size_t length, const void *other, size_t other_length)
{
    return length == other_length && (!length || memcmp(one, other, length) == 0);
}

static int
is_same_sender(const netsnmp_session *session, const netsnmp_pdu *pdu,
               const netsnmp_agent_session *asp)
{
    return session == asp->session &&
        is_same_data(pdu->transport_data, pdu->transport_data_length,
                     asp->orig_pdu->transport_data, asp->orig_pdu->transport_data_length);
}

int
netsnmp_mirror_is_retransmission(const netsnmp_session *session, const netsnmp_pdu *pdu,
                                 const netsnmp_agent_session *asp)
{
    const netsnmp_pdu *other = asp->orig_pdu;
    const netsnmp_variable_list *var = pdu->variables, *twin = other->variables;

    if (pdu->reqid != other->reqid || pdu->command != other->command ||
        !is_same_sender(session, pdu, asp))
        return 0;
    for (; var && twin; var = var->next_variable, twin = twin->next_variable)
        if (var->type != twin->type ||
            netsnmp_oid_equals(var->name, var->name_length, twin->name, twin->name_length) ||
            !is_same_data(var->val.string, var->val_len, twin->val.string, twin->val_len))
            return 0;
    return !var && !twin;
}

int
netsnmp_mirror_queue_is_empty(void)
{
    return !netsnmp_agent_queued_list;
}

int
netsnmp_mirror_queue_has(const netsnmp_session *session, const netsnmp_pdu *pdu)
{
    const netsnmp_agent_session *asp = netsnmp_agent_queued_list;

    while (asp && !netsnmp_mirror_is_retransmission(session, pdu, asp))
        asp = asp->next;
    return asp != NULL;
}

int
netsnmp_mirror_set_is_held_back(void)
{
    return netsnmp_processing_set && netsnmp_processing_set == netsnmp_agent_queued_list;
}

int
netsnmp_mirror_follows_own_set(const netsnmp_agent_session *asp)
{
    const netsnmp_agent_session *ahead = netsnmp_agent_queued_list;

    if (netsnmp_processing_set &&
        is_same_sender(asp->session, asp->orig_pdu, netsnmp_processing_set))
        return 1;
    for (; ahead && ahead != asp; ahead = ahead->next)
        if (!netsnmp_mirror_is_read(ahead) && is_same_sender(asp->session, asp->orig_pdu, ahead))
            return 1;
    return 0;
}

void
netsnmp_mirror_requeue(netsnmp_agent_session *asp)
{
    netsnmp_agent_session *again;

    /* An AgentX master knows its request by the transaction, which must change. */
    if (asp->flags & SNMP_AGENT_FLAGS_DISCONNECTED || asp->pdu->version > SNMP_VERSION_3)
        return;
    again = init_agent_snmp_session(asp->session, asp->orig_pdu);
    if (!again)
        return;
    /* Or a late answer from a proxy or a subagent would be taken for the copy's. */
    again->pdu->transid = snmp_get_next_transid();
    if (check_access(again->pdu) != 0) {
        free_agent_snmp_session(again);
        return;
    }
    netsnmp_add_queued(again);
    asp->flags |= SNMP_AGENT_FLAGS_DISCONNECTED;
}

void
netsnmp_mirror_let_overtake(void)
{
    netsnmp_agent_session **at = &netsnmp_agent_queued_list, *asp;

    while ((asp = *at) != NULL) {
        if (!netsnmp_may_overtake_set(asp)) {
            at = &asp->next;
            continue;
        }
        *at = asp->next;
        asp->next = NULL;
        netsnmp_handle_request(asp, asp->status);
    }
}
