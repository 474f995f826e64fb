/* The tables under nsOwners, and a context's sysName. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <unistd.h>
#include <sys/prctl.h>
#include <linux/capability.h>

#include "netlink-mirror/contexts/extension.h"
#include "netlink-mirror/contexts/supervisor.h"
#include "netlink-mirror/contexts/tables.h"
#include "netlink-mirror/module.h"
#include "netlink-mirror/netns/helper.h"
#include "netlink-mirror/netns/snapshot.h"
#include "read/owners.h"

#define OWNERS 1, 3, 6, 1, 4, 1, 8072, 9999, 1161, 20, 10
#define MAX_AGE NETSNMP_MIRROR_SECONDS(3)

/* The same in each table. */
enum { COLUMN_PROCESS = 2, COLUMN_COMMAND, COLUMN_CGROUP, COLUMN_HOST_NAME };
enum { COLUMN_SYS_NAME = 5 };

typedef netsnmp_mirror_owning_process owner;

#define READER(name, subject) { { name, netsnmp_mirror_read_owners, netsnmp_mirror_free_tree, \
                                  subject }, -1 }

static netsnmp_mirror_owner_reader
    namespace_owners = READER("the owners of namespaces", NETSNMP_MIRROR_OF_NAMESPACES),
    tap_owners = READER("the owners of taps", NETSNMP_MIRROR_OF_TAPS);
static int      opted_in;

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
        netsnmp_mirror_snapshot_in(query, query->netns->commons, &namespace_owners.reader, MAX_AGE);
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
seek_tap(netsnmp_mirror_query *query, uint32_t *number)
{
    const netsnmp_btree *owners = NULL;
    const netsnmp_mirror_link *link;
    netsnmp_btree_cursor cursor;

    for (link = netsnmp_mirror_first_on(&query->netns->links, *number, &cursor); link;
         link = netsnmp_mirror_next(&query->netns->links, &cursor)) {
        netsnmp_mirror_owner_key key = { .inode = 0 };
        const owner    *holder;

        if (link->hidden || (strcmp(link->kind, "tun") != 0 && strcmp(link->kind, "macvtap") != 0))
            continue;
        if (!owners)
            owners = netsnmp_mirror_snapshot(query, &tap_owners.reader, MAX_AGE);
        if (!owners)
            break;
        strlcpy(key.link, link->name, sizeof(key.link));
        holder = netsnmp_btree_find(owners, &key);
        *number = link->if_index;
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

static const netsnmp_mirror_table tap_table = {
    .name = "nsTapOwnerTable",
    NETSNMP_MIRROR_ENTRY(OWNERS, 3, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_PROCESS, COLUMN_CGROUP),
    .needs = NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS),
    .seek_number = seek_tap,
    .get_column = get_column
}, context_table = {
    .name = "nsContextOwnerTable",
    NETSNMP_MIRROR_ENTRY(OWNERS, 1, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_PROCESS, COLUMN_HOST_NAME),
    .seek = netsnmp_mirror_seek_context,
    .get_column = get_context_column
}, peer_table = {
    .name = "nsPeerOwnerTable",
    NETSNMP_MIRROR_ENTRY(OWNERS, 2, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(COLUMN_PROCESS, COLUMN_HOST_NAME),
    .seek_number = netsnmp_mirror_seek_peer,
    .get_column = get_peer_column
}, sys_name = {
    .name = "sysName",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 1),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_SYS_NAME),
    .seek = netsnmp_mirror_seek_scalar,
    .get_column = get_sys_name
};

static int
is_served(void)
{
    return opted_in && tap_owners.helper >= 0;
}

static void
configure(int is_start)
{
    static const netsnmp_mirror_helper_type helper = {
        "owners-helper", "owners-spare", "owners",
        netsnmp_mirror_owner_search_prepare, netsnmp_mirror_owner_search_serve
    };
    netsnmp_mirror_opener_rights rights = {
        .held = 1, .finds_owners = 1, .stays_home = !netsnmp_mirror_wants_namespaces()
    };

    if (!opted_in || is_served() || !netsnmp_mirror_active())
        return;
    if (!is_start) {
        snmp_log(LOG_WARNING, "netlink mirror: netlinkOwners takes effect at the next restart\n");
        return;
    }
    if (geteuid() != 0 || prctl(PR_CAPBSET_READ, CAP_SYS_PTRACE, 0, 0, 0) != 1)
        snmp_log(LOG_WARNING, "netlink mirror: netlinkOwners misses other users' processes "
                 "unless snmpd starts with CAP_SYS_PTRACE\n");
    netsnmp_mirror_settle_user(&rights);
    namespace_owners.helper = tap_owners.helper = netsnmp_mirror_helper_start(&helper, &rights);
    if (!is_served())
        snmp_log_perror("netlink mirror: cannot start the helper for netlinkOwners");
}

static void
plant(netsnmp_mirror_trees *trees)
{
    if (!is_served())
        return;
    netsnmp_mirror_trees_add(trees, &context_table, 0);
    netsnmp_mirror_trees_add(trees, &peer_table, 0);
    netsnmp_mirror_trees_add(trees, &sys_name, 1);
}

static void
setup(void)
{
    static netsnmp_mirror_context_extension extension = { .plant = plant };

    netsnmp_mirror_extend_contexts(&extension);
}

const netsnmp_mirror_feature netsnmp_mirror_owners_feature = {
    .name = "mirror_owners",
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkOwners", .opted_in = &opted_in },
        { 0 }
    },
    .offered = (const netsnmp_mirror_offered[]) {
        { .table = &tap_table, .is_wanted = is_served },
        { 0 }
    },
    .setup = setup,
    .configure = configure
};
