#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "retransmissions.h"

#define DATA_NAME "retransmissions"
#define BUCKETS 1021

/* Part of the request's own data, so it goes with the request however that ends. */
typedef struct original_s {
    netsnmp_agent_session *asp;
    struct original_s *next, **at;
} original;

unsigned        netsnmp_remembered_requests;
static original *buckets[BUCKETS];

/* The sender counts, since many managers begin with the same request id. */
static original **
bucket_of(const netsnmp_pdu *pdu)
{
    const u_char   *sender = pdu->transport_data;
    u_long          hash = (u_long) pdu->reqid;
    int             i;

    for (i = 0; sender && i < pdu->transport_data_length; i++)
        hash = hash * 31 + sender[i];
    return &buckets[hash % BUCKETS];
}

static void
free_original(void *data)
{
    original       *self = data;

    *self->at = self->next;
    if (self->next)
        self->next->at = self->at;
    netsnmp_remembered_requests--;
    free(self);
}

void
netsnmp_remember_request(netsnmp_agent_session *asp)
{
    netsnmp_data_list *data;
    original       *self;

    /* An AgentX master wants an answer to each of its requests. */
    if (asp->pdu->version > SNMP_VERSION_3 ||
        netsnmp_agent_get_list_data(asp->reqinfo, DATA_NAME))
        return;
    self = malloc(sizeof(*self));
    data = self ? netsnmp_create_data_list(DATA_NAME, self, free_original) : NULL;
    if (!data) {
        free(self);
        return;
    }
    self->asp = asp;
    self->at = bucket_of(asp->orig_pdu);
    self->next = *self->at;
    if (self->next)
        self->next->at = &self->next;
    *self->at = self;
    netsnmp_remembered_requests++;
    netsnmp_agent_add_list_data(asp->reqinfo, data);
}

void
netsnmp_forget_request(netsnmp_agent_session *asp)
{
    netsnmp_remove_list_node(&asp->reqinfo->agent_data, DATA_NAME);
}

static int
is_same(const void *one, size_t length, const void *other, size_t other_length)
{
    return length == other_length &&
        (!length || one == other || (one && other && memcmp(one, other, length) == 0));
}

static int
is_same_sender(const netsnmp_pdu *one, const netsnmp_pdu *other)
{
    return one->version == other->version && one->securityModel == other->securityModel &&
        one->securityLevel == other->securityLevel &&
        is_same(one->transport_data, one->transport_data_length,
                other->transport_data, other->transport_data_length) &&
        is_same(one->community, one->community_len, other->community, other->community_len) &&
        is_same(one->securityName, one->securityNameLen,
                other->securityName, other->securityNameLen);
}

static int
is_same_question(const netsnmp_pdu *one, const netsnmp_pdu *other)
{
    const netsnmp_variable_list *var = one->variables, *twin = other->variables;

    if (one->reqid != other->reqid || one->command != other->command ||
        one->errstat != other->errstat || one->errindex != other->errindex ||
        !is_same(one->contextName, one->contextNameLen, other->contextName, other->contextNameLen))
        return 0;
    for (; var && twin; var = var->next_variable, twin = twin->next_variable)
        if (var->type != twin->type ||
            netsnmp_oid_equals(var->name, var->name_length, twin->name, twin->name_length) ||
            !is_same(var->val.string, var->val_len, twin->val.string, twin->val_len))
            return 0;
    return !var && !twin;
}

int
netsnmp_join_retransmission(const netsnmp_agent_session *asp)
{
    const original *each;

    for (each = *bucket_of(asp->orig_pdu); each; each = each->next) {
        netsnmp_agent_session *first = each->asp;

        if (first->session == asp->session && !(first->flags & SNMP_AGENT_FLAGS_DISCONNECTED) &&
            is_same_question(first->orig_pdu, asp->orig_pdu) &&
            is_same_sender(first->orig_pdu, asp->orig_pdu)) {
            /* An SNMPv3 manager may accept only the msgID that it sent last. */
            first->pdu->msgid = first->orig_pdu->msgid = asp->pdu->msgid;
            return 1;
        }
    }
    return 0;
}
