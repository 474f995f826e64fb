/* The socket tables in front of stock's, and SETs of tcpConnectionTable. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "tables.h"
#include "netlink-mirror/descriptors.h"

#if defined(USING_TCP_MIB_TCPCONNECTIONTABLE_TCPCONNECTIONTABLE_MODULE) && \
    !defined(NETSNMP_NO_WRITE_SUPPORT)
#include "tcp-mib/tcpConnectionTable/tcpConnectionTable.h"

/* Stock fails every SET, but how depends on whether the row exists. */
static void
lend(const netsnmp_mirror_loan *loan)
{
    netsnmp_tcpconn_entry *entry = netsnmp_access_tcpconn_entry_create();
    tcpConnectionTable_rowreq_ctx *lent =
        entry ? tcpConnectionTable_allocate_rowreq_ctx(entry, NULL) : NULL;

    if (!lent) {
        netsnmp_access_tcpconn_entry_free(entry);
        return;
    }
    entry->tcpConnState = netsnmp_mirror_loan_value(loan, COLUMN_TCPCONNECTIONSTATE);
    lent->oid_idx.len = loan->index.length;
    memcpy(lent->oid_idx.oids, loan->index.id, loan->index.length * sizeof(oid));
    if (CONTAINER_INSERT(loan->container, lent) != 0)
        tcpConnectionTable_release_rowreq_ctx(lent);
}

static const netsnmp_mirror_stock_module connections = { .lend = lend };
#else
static const netsnmp_mirror_stock_module connections = { .lend = NULL };
#endif

static const netsnmp_mirror_fronted fronted[] = {
    {&netsnmp_mirror_tcp_conn_table, NULL},
    {&netsnmp_mirror_tcp_connection_table, &connections},
    {&netsnmp_mirror_tcp_listener_table, NULL},
    {&netsnmp_mirror_udp_table, NULL},
    {&netsnmp_mirror_udp_endpoint_table, NULL},
    {NULL, NULL}
};

const netsnmp_mirror_feature netsnmp_mirror_sockets_feature = { .fronted = fronted };
