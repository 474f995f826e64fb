#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <unistd.h>
#include <sys/prctl.h>
#include <linux/capability.h>

#include "netlink-mirror/contexts/extension.h"
#include "netlink-mirror/contexts/supervisor.h"
#include "netlink-mirror/module.h"
#include "netlink-mirror/netns/helper.h"
#include "tables.h"

#define READER(name, subject) { { name, netsnmp_mirror_read_owners, netsnmp_mirror_free_tree, \
                                  subject }, -1 }

netsnmp_mirror_owner_reader
    netsnmp_mirror_namespace_owners =
        READER("the owners of namespaces", NETSNMP_MIRROR_OF_NAMESPACES),
    netsnmp_mirror_tap_owners = READER("the owners of taps", NETSNMP_MIRROR_OF_TAPS);

static int      opted_in;

static int
is_served(void)
{
    return opted_in && netsnmp_mirror_tap_owners.helper >= 0;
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
    netsnmp_mirror_namespace_owners.helper = netsnmp_mirror_tap_owners.helper =
        netsnmp_mirror_helper_start(&helper, &rights);
    if (!is_served())
        snmp_log_perror("netlink mirror: cannot start the helper for netlinkOwners");
}

static void
plant(netsnmp_mirror_trees *trees)
{
    if (!is_served())
        return;
    netsnmp_mirror_trees_add(trees, &netsnmp_mirror_context_owner_table, 0);
    netsnmp_mirror_trees_add(trees, &netsnmp_mirror_peer_owner_table, 0);
    netsnmp_mirror_trees_add(trees, &netsnmp_mirror_context_sys_name, 1);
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
        { .table = &netsnmp_mirror_tap_owner_table, .is_wanted = is_served },
        { 0 }
    },
    .setup = setup,
    .configure = configure
};
