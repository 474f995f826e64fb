/*
 * TCP-MIB's and UDP-MIB's tables of sockets.  Each shows a part of a list, whose
 * order is that of all their indexes.  Of sockets that share an index, the first
 * makes the row.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <netinet/tcp.h>

#include "netlink-mirror/descriptors.h"
#include "netlink-mirror/netns/snapshot.h"
#include "read/socket_list.h"

enum {
    CONN_STATE = 1,
    CONN_LOCAL_ADDRESS,
    CONN_LOCAL_PORT,
    CONN_REMOTE_ADDRESS,
    CONN_REMOTE_PORT
};
enum { CONNECTION_STATE = 7, CONNECTION_PROCESS };
enum { LISTENER_PROCESS = 4 };
enum { UDP_LOCAL_ADDRESS = 1, UDP_LOCAL_PORT };
enum { ENDPOINT_PROCESS = 8 };

/* Which sockets a table shows, and how it indexes them. */
typedef struct view {
    const netsnmp_mirror_reader *reader;
    unsigned        hidden_states;
    int             only_ipv4;  /* then an address has no type and no length */
    int             with_remote, with_instance;
} view;

typedef struct socket_row {
    netsnmp_mirror_inet_socket socket;
    const netsnmp_mirror_reader *reader;
    const netsnmp_btree *owners;
} socket_row;

static long
port_of(const netsnmp_mirror_inet_end *end)
{
    return end->port[0] << 8 | end->port[1];
}

static void
add_end(const view *shown, int family, const netsnmp_mirror_inet_end *end,
        netsnmp_mirror_index *index)
{
    if (shown->only_ipv4)
        netsnmp_mirror_index_add_bytes(index, end->address, 4);
    else
        netsnmp_mirror_index_add_inet(index, family, end->address);
    netsnmp_mirror_index_add(index, (oid) port_of(end));
}

/* Returns 0 for a socket that lies beyond all rows. */
static int
index_of(const view *shown, const netsnmp_mirror_inet_socket *socket,
         netsnmp_mirror_index *index)
{
    index->length = 0;
    add_end(shown, socket->family, &socket->local, index);
    if (shown->with_remote)
        add_end(shown, socket->family, &socket->remote, index);
    if (shown->with_instance)
        netsnmp_mirror_index_add(index, socket->inode);
    return !shown->only_ipv4 || socket->family == NETSNMP_MIRROR_IPV4;
}

typedef struct place {
    const view     *shown;
    const netsnmp_mirror_index *from;
} place;

static int
is_before(const void *socket, const void *key)
{
    const place    *wanted = key;
    netsnmp_mirror_index index;

    return index_of(wanted->shown, socket, &index) &&
        netsnmp_mirror_index_compare(&index, wanted->from) < 0;
}

static const void *
seek(const view *shown, netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
     netsnmp_mirror_index *found)
{
    const netsnmp_mirror_socket_list *list =
        netsnmp_mirror_snapshot(query, shown->reader, query->max_age);
    const netsnmp_mirror_inet_socket *sockets;
    const place     wanted = { shown, from };
    socket_row      row;
    size_t          at;

    if (!list)
        return NULL;
    sockets = list->sockets.records;
    at = netsnmp_mirror_array_seek(&list->sockets, sizeof(*sockets), &wanted, is_before);
    while (at < list->sockets.count && shown->hidden_states & 1U << (sockets[at].state & 0xf))
        at++;
    if (at == list->sockets.count || !index_of(shown, &sockets[at], found))
        return NULL;
    row.socket = sockets[at];
    row.reader = shown->reader;
    row.owners = list->owners;
    return NETSNMP_MIRROR_KEEP_ROW(query, row);
}

#define DEFINE_SEEK(name, ...) \
    static const void * \
    name(netsnmp_mirror_query *query, const netsnmp_mirror_index *from, \
         netsnmp_mirror_index *found) \
    { \
        static const view shown = { __VA_ARGS__ }; \
        return seek(&shown, query, from, found); \
    }

DEFINE_SEEK(seek_conn, .reader = &netsnmp_mirror_tcp_sockets, .only_ipv4 = 1, .with_remote = 1)
DEFINE_SEEK(seek_connection, .reader = &netsnmp_mirror_tcp_sockets,
            .hidden_states = 1U << TCP_LISTEN, .with_remote = 1)
DEFINE_SEEK(seek_listener, .reader = &netsnmp_mirror_tcp_listeners)
/* A UDP socket that is not connected counts as closed. */
DEFINE_SEEK(seek_udp, .reader = &netsnmp_mirror_udp_sockets,
            .hidden_states = ~(1U << TCP_CLOSE), .only_ipv4 = 1)
DEFINE_SEEK(seek_endpoint, .reader = &netsnmp_mirror_udp_endpoints, .with_remote = 1,
            .with_instance = 1)

/* RFC 4022's number for it. */
static long
state_of(const netsnmp_mirror_inet_socket *socket)
{
    static const uint8_t states[16] = {
        [TCP_CLOSE] = 1, [TCP_LISTEN] = 2, [TCP_SYN_SENT] = 3, [TCP_SYN_RECV] = 4,
        [TCP_ESTABLISHED] = 5, [TCP_FIN_WAIT1] = 6, [TCP_FIN_WAIT2] = 7,
        [TCP_CLOSE_WAIT] = 8, [TCP_LAST_ACK] = 9, [TCP_CLOSING] = 10, [TCP_TIME_WAIT] = 11
    };

    return states[socket->state & 0xf];
}

static int
get_conn_column(netsnmp_mirror_query *query, const void *row, oid column,
                netsnmp_variable_list *var)
{
    const netsnmp_mirror_inet_socket *socket = &((const socket_row *) row)->socket;

    (void) query;
    switch (column) {
    case CONN_STATE:
        return netsnmp_mirror_set_integer(var, state_of(socket));
    case CONN_LOCAL_ADDRESS:
        return netsnmp_mirror_set_ip_address(var, socket->local.address);
    case CONN_LOCAL_PORT:
        return netsnmp_mirror_set_integer(var, port_of(&socket->local));
    case CONN_REMOTE_ADDRESS:
        return netsnmp_mirror_set_ip_address(var, socket->remote.address);
    default:
        return netsnmp_mirror_set_integer(var, port_of(&socket->remote));
    }
}

static int
get_udp_column(netsnmp_mirror_query *query, const void *row, oid column,
               netsnmp_variable_list *var)
{
    return get_conn_column(query, row, column == UDP_LOCAL_ADDRESS ?
                           CONN_LOCAL_ADDRESS : CONN_LOCAL_PORT, var);
}

static int
get_process(netsnmp_mirror_query *query, const void *row, oid column,
            netsnmp_variable_list *var)
{
    const socket_row *found = row;
    const netsnmp_btree *owners = found->owners;
    const netsnmp_mirror_owner *owner;

    (void) column;
    if (!owners && found->socket.inode && !netsnmp_mirror_hides_processes(query->netns->place))
        owners = netsnmp_mirror_snapshot_after(query, &netsnmp_mirror_all_owners, found->reader);
    owner = owners ? netsnmp_btree_find(owners, &found->socket.inode) : NULL;
    return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, owner ? owner->pid : 0);
}

static int
get_connection_column(netsnmp_mirror_query *query, const void *row, oid column,
                      netsnmp_variable_list *var)
{
    return column == CONNECTION_STATE ? get_conn_column(query, row, CONN_STATE, var) :
        get_process(query, row, column, var);
}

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

#define TABLE(table_name, group, number, kind, first, last, get) &(const netsnmp_mirror_table) { \
    .name = (table_name), \
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, group, number, 1), \
    .columns = NETSNMP_MIRROR_COLUMNS(first, last), \
    .seek = seek_##kind, \
    .get_column = (get) \
}

static const netsnmp_mirror_fronted fronted[] = {
    { TABLE("tcpTable", 6, 13, conn, CONN_STATE, CONN_REMOTE_PORT, get_conn_column), NULL },
    { TABLE("tcpConnectionTable", 6, 19, connection, CONNECTION_STATE, CONNECTION_PROCESS,
            get_connection_column), &connections },
    { TABLE("tcpListenerTable", 6, 20, listener, LISTENER_PROCESS, LISTENER_PROCESS, get_process),
      NULL },
    { TABLE("udpTable", 7, 5, udp, UDP_LOCAL_ADDRESS, UDP_LOCAL_PORT, get_udp_column), NULL },
    { TABLE("udpEndpointTable", 7, 7, endpoint, ENDPOINT_PROCESS, ENDPOINT_PROCESS, get_process),
      NULL },
    { NULL, NULL }
};

const netsnmp_mirror_feature netsnmp_mirror_sockets_feature = { .fronted = fronted };
