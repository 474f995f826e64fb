/* HEADER A table of the mirror is a seek and a column switch */

#include "../support/mirror_test.h"

#ifdef MIRROR_IS_BUILT
#include "../support/mirror_instance.h"
#include "netlink-mirror/request/table.h"

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    const netsnmp_mirror_link *link = NULL;
    uint32_t        least;

    if (netsnmp_mirror_index_least(from, &least))
        link = netsnmp_mirror_first_on(&query->netns->links, least, NULL);
    found->length = 0;
    if (link)
        netsnmp_mirror_index_add(found, link->if_index);
    return link;
}

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    (void) query, (void) column;
    return netsnmp_mirror_set_integer(var, ((const netsnmp_mirror_link *) row)->mtu);
}

static void
test(void)
{
    static const oid name[] = { 1, 3, 6, 1, 4, 1, 8072, 9999, 9999, 1, 1, 2, LOOPBACK };
    static const netsnmp_mirror_table table = {
        .name = "mtus", .entry = name, .entry_length = OID_LENGTH(name) - 2,
        .columns = NETSNMP_MIRROR_COLUMN(2), .seek = seek, .get_column = get_column
    };
    static netsnmp_variable_list var;
    static netsnmp_agent_request_info info = { .mode = MODE_GETNEXT };
    netsnmp_request_info request = { .requestvb = &var, .agent_req_info = &info };
    netsnmp_mirror_query query = { .netns = load_links() };
    netsnmp_handler_registration *registration =
        netsnmp_mirror_registration(&table, table.columns, NULL);

    snmp_set_var_objid(&var, name, table.entry_length);
    netsnmp_mirror_answer(&query, &table, registration, &info, &request);
    OK(snmp_oid_compare(var.name, var.name_length, name, OID_LENGTH(name)) == 0,
       "a GETNEXT of the entry finds the loopback's row");
    OK(var.type == ASN_INTEGER &&
       *var.val.integer == (long) netsnmp_mirror_link_at(query.netns, LOOPBACK)->mtu,
       "with its MTU");
    netsnmp_handler_registration_free(registration);
}
#endif
