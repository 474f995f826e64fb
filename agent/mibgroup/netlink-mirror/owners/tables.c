#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/contexts/tables.h"
#include "netlink-mirror/netns/snapshot.h"
#include "tables.h"

#define OWNERS 1, 3, 6, 1, 4, 1, 8072, 9999, 1161, 20, 10
#define MAX_AGE NETSNMP_MIRROR_SECONDS(3)

/* The same in each table. */
enum { COLUMN_PROCESS = 2, COLUMN_COMMAND, COLUMN_CGROUP, COLUMN_HOST_NAME };
enum { COLUMN_SYS_NAME = 5 };

typedef netsnmp_mirror_owning_process owner;

static const oid context_entry[] = { OWNERS, 1, 1 };
static const oid peer_entry[] = { OWNERS, 2, 1 };
static const oid tap_entry[] = { OWNERS, 3, 1 };
static const oid system_group[] = { SNMP_OID_MIB2, 1 };

static int
get_column(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    const owner    *found = row;

    (void) query;
    if (!found)
        return SNMP_NOSUCHINSTANCE;
    if (column == COLUMN_PROCESS)
        return netsnmp_mirror_set_unsigned(var, ASN_UNSIGNED, (uint32_t) found->process);
    return netsnmp_mirror_set_text(var, column == COLUMN_COMMAND ? found->command :
                                   column == COLUMN_CGROUP ? found->cgroup : found->host_name);
}

/* NULL if it has none, or the query waits or has failed.  Inodes are reused, but births are not. */
static const owner *
owner_of(netsnmp_mirror_query *query, const netsnmp_mirror_context *context)
{
    const netsnmp_btree *owners = !context || context->kind == NETSNMP_MIRROR_VRF ? NULL :
        netsnmp_mirror_snapshot_in(query, query->netns->commons,
                                   &netsnmp_mirror_namespace_owners.reader, MAX_AGE);
    const owner    *found = !owners ? NULL :
        netsnmp_btree_find(owners, &(netsnmp_mirror_owner_key) { .inode = context->identity });

    return found && context->birth == (context->process ? found->held_birth : found->named_birth) ?
        found : NULL;
}

static int
get_context_column(netsnmp_mirror_query *query, const void *context, oid column,
                   netsnmp_variable_list *var)
{
    return get_column(query, owner_of(query, context), column, var);
}

static int
get_peer_column(netsnmp_mirror_query *query, const void *peer, oid column,
                netsnmp_variable_list *var)
{
    return get_context_column(query, netsnmp_mirror_context_of_peer(query, peer), column, var);
}

/* Links without an owner are passed over. */
static const void *
seek_tap(netsnmp_mirror_query *query, const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    const netsnmp_btree *owners = NULL;
    const netsnmp_mirror_link *link;
    netsnmp_btree_cursor cursor;
    uint32_t        least;

    if (!netsnmp_mirror_index_least(from, &least))
        return NULL;
    for (link = netsnmp_mirror_first_on(&query->netns->links, least, &cursor); link;
         link = netsnmp_mirror_next(&query->netns->links, &cursor)) {
        netsnmp_mirror_owner_key key = { .inode = 0 };
        const owner    *holder;

        if (link->hidden || (strcmp(link->kind, "tun") != 0 && strcmp(link->kind, "macvtap") != 0))
            continue;
        if (!owners)
            owners = netsnmp_mirror_snapshot(query, &netsnmp_mirror_tap_owners.reader, MAX_AGE);
        if (!owners)
            break;
        strlcpy(key.link, link->name, sizeof(key.link));
        holder = netsnmp_btree_find(owners, &key);
        found->length = 0;
        netsnmp_mirror_index_add(found, link->if_index);
        if (holder)
            return holder;
    }
    return NULL;
}

/* A DisplayString has only printable ASCII. */
static int
get_sys_name(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    const char     *name = query->netns->place->name;
    const owner    *found = owner_of(query, netsnmp_mirror_context_named(
        netsnmp_mirror_directory_of(query->netns->commons), name));
    char            text[sizeof(found->host_name)], *at;

    (void) row, (void) column;
    strlcpy(text, found && found->host_name[0] ? found->host_name : name, sizeof(text));
    for (at = text; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    return netsnmp_mirror_set_text(var, text);
}

#define TABLE(table_name, oids, first, last, seek_row, get) { \
    .name = (table_name), \
    .entry = (oids), \
    .entry_length = OID_LENGTH(oids), \
    .columns = NETSNMP_MIRROR_COLUMNS(first, last), \
    .seek = (seek_row), \
    .get_column = (get) \
}

const netsnmp_mirror_table
    netsnmp_mirror_context_owner_table =
        TABLE("nsContextOwnerTable", context_entry, COLUMN_PROCESS, COLUMN_HOST_NAME,
              netsnmp_mirror_seek_context, get_context_column),
    netsnmp_mirror_peer_owner_table =
        TABLE("nsPeerOwnerTable", peer_entry, COLUMN_PROCESS, COLUMN_HOST_NAME,
              netsnmp_mirror_seek_peer, get_peer_column),
    netsnmp_mirror_context_sys_name =
        TABLE("sysName", system_group, COLUMN_SYS_NAME, COLUMN_SYS_NAME,
              netsnmp_mirror_seek_scalar, get_sys_name);

const netsnmp_mirror_table netsnmp_mirror_tap_owner_table = {
    .name = "nsTapOwnerTable",
    .entry = tap_entry,
    .entry_length = OID_LENGTH(tap_entry),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_PROCESS, COLUMN_CGROUP),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .seek = seek_tap,
    .get_column = get_column
};
