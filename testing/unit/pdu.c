#include "pdu.h"

static const oid entry[] = { 1, 3, 6, 1, 4, 1, 8072, 9999, 1, 1 };

long            slow_value;

const netsnmp_mirror_policy table_policy = {
    .name = "parked for tables",
    .longest = NETSNMP_MIRROR_LOAD_WAIT
};

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    const netsnmp_mirror_link *link = NULL;
    uint32_t        least;

    if (netsnmp_mirror_index_least(from, &least))
        link = netsnmp_mirror_first_on(&query->netns->links, least, NULL);
    found->length = 1;
    found->id[0] = link ? link->if_index : 0;
    return link;
}

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    if (column == 1)
        return netsnmp_mirror_set_integer(var, ((const netsnmp_mirror_link *) row)->mtu);
    if (!slow_value)
        netsnmp_mirror_wait_for_sample(query, NETSNMP_MIRROR_NEVER);
    return netsnmp_mirror_set_integer(var, slow_value);
}

const netsnmp_mirror_table link_table = {
    .name = "linkTable",
    .entry = entry,
    .entry_length = OID_LENGTH(entry),
    .columns = NETSNMP_MIRROR_COLUMNS(1, 2),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .seek = seek,
    .get_column = get_column
};

void
begin_pdu(test_pdu *pdu, oid column, oid row)
{
    static netsnmp_session manager;
    static const oid table_end[] = { 1, 3, 6, 1, 4, 1, 8072, 9999, 2 };

    memset(pdu, 0, sizeof(*pdu));
    pdu->header.version = SNMP_VERSION_2c;
    pdu->asp.pdu = &pdu->header;
    pdu->asp.session = &manager;
    pdu->asp.reqinfo = &pdu->reqinfo;
    pdu->reqinfo.asp = &pdu->asp;
    pdu->request.agent_req_info = &pdu->reqinfo;
    pdu->request.requestvb = &pdu->var;
    pdu->request.range_end = NETSNMP_REMOVE_CONST(oid *, table_end);
    pdu->request.range_end_len = OID_LENGTH(table_end);
    snmp_set_var_objid(&pdu->var, entry, OID_LENGTH(entry));
    pdu->var.name[pdu->var.name_length++] = column;
    pdu->var.name[pdu->var.name_length++] = row;
    pdu->var.type = ASN_NULL;
}

void
call_handlers(netsnmp_handler_registration *reginfo, test_pdu *pdu, int mode)
{
    pdu->reqinfo.mode = mode;
    assert_int_equal(netsnmp_call_handlers(reginfo, &pdu->reqinfo, &pdu->request), 0);
    if (pdu->request.delegated)
        pdu->asp.flags |= SNMP_AGENT_FLAGS_WAITED;
}

void
end_pdu(test_pdu *pdu)
{
    netsnmp_free_agent_data_sets(&pdu->reqinfo);
    pdu->reqinfo.agent_data = NULL;
}
