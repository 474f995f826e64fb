#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/netns/snapshot.h"
#include "tables.h"

/* The counts are in the order of the stores. */
enum { COLUMN_KIND = 2, COLUMN_FULL_NAME, COLUMN_PROCESS, COLUMN_LINKS, COLUMN_NEIGHBOURS = 8 };
enum { COLUMN_PEER_CONTEXT = 2, COLUMN_PEER_IF_INDEX };
enum { VACM_CONTEXT_NAME = 1 };

#define LIST_AGE NETSNMP_MIRROR_SECONDS(1)

/* With NULL the query waits or has failed. */
static netsnmp_mirror_directory *
current_directory(netsnmp_mirror_query *query)
{
    netsnmp_mirror_directory *self = netsnmp_mirror_directory_of(query->netns);
    uint64_t        since = SNMP_MAX(netsnmp_mirror_oldest(query, LIST_AGE),
                                     SNMP_MIN(self->changed_at, query->deadlines.began));

    return netsnmp_mirror_directory_await(self, query, query->mid_walk ? 0 : since) ? self : NULL;
}

int
netsnmp_mirror_note_reader(netsnmp_mirror_query *query, const netsnmp_pdu *pdu)
{
    netsnmp_mirror_principal_of(&netsnmp_mirror_directory_of(query->netns)->reader, pdu);
    return 1;
}

static int
is_shown(const netsnmp_mirror_directory *self, const netsnmp_mirror_context *context)
{
    return netsnmp_mirror_principal_may(&self->reader, VACM_VIEW_READ, context->name.text);
}

const void     *
netsnmp_mirror_seek_context(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                            netsnmp_mirror_index *found)
{
    const netsnmp_mirror_directory *self = current_directory(query);
    const netsnmp_mirror_context *context;
    netsnmp_mirror_context_name key;
    netsnmp_btree_cursor cursor;

    if (!self)
        return NULL;
    netsnmp_mirror_index_bytes(from, 0, sizeof(key), (uint8_t *) &key);
    for (context = netsnmp_btree_seek(self->contexts, &key, &cursor); context;
         context = netsnmp_btree_next(&cursor)) {
        netsnmp_mirror_name_index(&context->name, found);
        if (netsnmp_mirror_index_compare(found, from) >= 0 && is_shown(self, context))
            break;
    }
    return context;
}

/* A count is a hole where the store cannot be read, so that one tenant ends no walk. */
static int
get_count(netsnmp_mirror_query *query, netsnmp_mirror_context *context, int store,
          netsnmp_variable_list *var)
{
    netsnmp_mirror_netns *netns =
        netsnmp_mirror_instance_for(netsnmp_mirror_directory_of(query->netns), context);
    int             ready = netns ?
        netsnmp_mirror_need(netns, NETSNMP_MIRROR_BIT(store), query->deadlines.began) : -1;
    netsnmp_mirror_status status;

    if (ready < 0)
        return SNMP_NOSUCHINSTANCE;
    if (ready == 0) {
        query->awaits = &netns->waiters;
        return netsnmp_mirror_wait_for_load(query) ? SNMP_ERR_NOERROR : SNMP_ERR_GENERR;
    }
    netsnmp_mirror_get_status(netns, store, &status);
    return netsnmp_mirror_set_gauge(var, status.rows);
}

static int
get_context_column(netsnmp_mirror_query *query, const void *row, oid column,
                   netsnmp_variable_list *var)
{
    const netsnmp_mirror_context *context = row;

    switch (column) {
    case COLUMN_KIND:
        return netsnmp_mirror_set_integer(var, context->kind);
    case COLUMN_FULL_NAME:
        return netsnmp_mirror_set_text(var, netsnmp_mirror_full_name(context));
    case COLUMN_PROCESS:
        return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, (uint32_t) context->process);
    default:
        return get_count(query, NETSNMP_REMOVE_CONST(netsnmp_mirror_context *, context),
                         (int) (column - COLUMN_LINKS), var);
    }
}

const netsnmp_mirror_table netsnmp_mirror_context_table = {
    .name = "nsContextTable",
    NETSNMP_MIRROR_ENTRY(NETSNMP_MIRROR_CONTEXT_ENTRY),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_KIND, COLUMN_NEIGHBOURS),
    .seek = netsnmp_mirror_seek_context,
    .get_column = get_context_column
};

const void     *
netsnmp_mirror_seek_peer(netsnmp_mirror_query *query, uint32_t *number)
{
    const netsnmp_mirror_directory *self = current_directory(query);
    const netsnmp_mirror_array *peers =
        self ? netsnmp_mirror_snapshot(query, &self->veths.reader, LIST_AGE) : NULL;
    const netsnmp_mirror_veth_peer *peer;

    for (; peers && (peer = netsnmp_mirror_array_from(peers, sizeof(*peer), *number)); ++*number) {
        const netsnmp_mirror_link *link = netsnmp_mirror_link_at(self->host, peer->if_index);

        *number = peer->if_index;
        if (link && !link->hidden)
            return peer;
    }
    return NULL;
}

const netsnmp_mirror_context *
netsnmp_mirror_context_of_peer(netsnmp_mirror_query *query, const netsnmp_mirror_veth_peer *peer)
{
    const netsnmp_mirror_directory *self = netsnmp_mirror_directory_of(query->netns);
    const netsnmp_mirror_context *context = NULL;

    do
        context = netsnmp_mirror_context_by(self, NETSNMP_MIRROR_BY_INODE, peer->inode, context);
    while (context && !is_shown(self, context));
    return context;
}

static int
get_peer_column(netsnmp_mirror_query *query, const void *row, oid column,
                netsnmp_variable_list *var)
{
    const netsnmp_mirror_veth_peer *peer = row;
    const netsnmp_mirror_context *context;

    if (column == COLUMN_PEER_IF_INDEX)
        return netsnmp_mirror_set_integer(var, (long) peer->peer_index);
    if (peer->nsid < 0)
        return netsnmp_mirror_set_text(var, "");
    context = netsnmp_mirror_context_of_peer(query, peer);
    if (!context)
        return SNMP_NOSUCHINSTANCE;
    return netsnmp_mirror_set_text(var, context->name.text);
}

const netsnmp_mirror_table netsnmp_mirror_veth_peer_table = {
    .name = "nsContextPeerTable",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 4, 1, 8072, 9999, 1161, 20, 2, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_PEER_CONTEXT, COLUMN_PEER_IF_INDEX),
    .seek_number = netsnmp_mirror_seek_peer,
    .get_column = get_peer_column
};

/* Ours, among those that other modules have registered. */
static const void *
seek_vacm_context(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
                  netsnmp_mirror_index *found)
{
    const netsnmp_mirror_context *ours = netsnmp_mirror_seek_context(query, from, found);
    const char     *first = ours ? ours->name.text : NULL;
    const subtree_context_cache *other;
    netsnmp_mirror_context_name name;
    netsnmp_mirror_index index;

    /* A walk of the whole agent must get past here, even without an opener. */
    query->failed = 0;
    for (other = get_top_context_cache(); other && !query->wait_until; other = other->next) {
        if (!netsnmp_mirror_name_as_is(&name, other->context_name))
            continue;
        netsnmp_mirror_name_index(&name, &index);
        if (netsnmp_mirror_index_compare(&index, from) >= 0 &&
            (!first || netsnmp_mirror_index_compare(&index, found) < 0)) {
            first = other->context_name;
            *found = index;
        }
    }
    return first;
}

static int
get_vacm_context(netsnmp_mirror_query *query, const void *name, oid column,
                 netsnmp_variable_list *var)
{
    (void) query, (void) column;
    return netsnmp_mirror_set_text(var, name);
}

const netsnmp_mirror_table netsnmp_mirror_vacm_context_table = {
    .name = "vacmContextTable",
    NETSNMP_MIRROR_ENTRY(1, 3, 6, 1, 6, 3, 16, 1, 1, 1),
    .columns = NETSNMP_MIRROR_COLUMN(VACM_CONTEXT_NAME),
    .seek = seek_vacm_context,
    .get_column = get_vacm_context
};
