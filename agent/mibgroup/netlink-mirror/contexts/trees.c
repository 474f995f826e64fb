#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>

#include "agent_values.h"
#include "ip_statistics.h"
#include "supervisor.h"
#include "tables.h"
#include "trees.h"

/* Longer than VACM lets any request's context be. */
#define NAMESPACE_TREE "the netlink mirror's tables of a namespace"
#define VRF_TREE "the netlink mirror's tables of a VRF"

#define LAST_OF_SYSTEM 9        /* sysORTable */

enum {
    MIB_SYSTEM = 1, MIB_INTERFACES, MIB_AT, MIB_IP, MIB_TCP = 6, MIB_UDP,
    MIB_TRANSMISSION = 10, MIB_IF = 31, MIB_IPV6 = 55
};

typedef struct netsnmp_mirror_branch {
    netsnmp_mirror_served served;
    const char     *tree;
    netsnmp_handler_registration *registration;
    struct netsnmp_mirror_branch *next;
} branch;

const char     *
netsnmp_mirror_tree_of(const netsnmp_mirror_context *context)
{
    return context->kind == NETSNMP_MIRROR_VRF ? VRF_TREE : NAMESPACE_TREE;
}

/* Takes the registration, which may be NULL.  A NULL tree is the default context. */
static void
graft(netsnmp_mirror_trees *self, const char *tree, netsnmp_handler_registration *registration,
      const netsnmp_mirror_served *served)
{
    netsnmp_mirror_netns *home = self->directory->follower.netns;
    branch         *made = registration ? calloc(1, sizeof(*made)) : NULL;

    if (made && tree)
        registration->contextName = strdup(tree);
    if (!made || (tree && !registration->contextName)) {
        netsnmp_handler_registration_free(registration);
        netsnmp_mirror_complain(home, &home->memory_limiter, "cannot register",
                                "the tables of contexts", ENOMEM);
        free(made);
        return;
    }
    if (served)
        made->served = *served;
    made->served.netns = home;
    made->served.parking = self->parking;
    made->served.choose = tree ? netsnmp_mirror_choose_context : netsnmp_mirror_note_reader;
    registration->handler->myvoid = &made->served;
    if (netsnmp_register_handler(registration) != MIB_REGISTERED_OK) {
        free(made);
        return;
    }
    made->tree = tree;
    made->registration = registration;
    made->next = self->branches;
    self->branches = made;
}

/* Other tables lie between the scalars of a group. */
static void
graft_served(netsnmp_mirror_trees *self, const char *tree, const netsnmp_mirror_served *served)
{
    const netsnmp_mirror_table *table = served->table;
    uint64_t        left = table->columns;

    while (left) {
        uint64_t        part = table->seek == netsnmp_mirror_seek_scalar ? left & -left : left;

        graft(self, tree, netsnmp_mirror_registration(table, part, netsnmp_mirror_read), served);
        left &= ~part;
    }
}

static void
graft_table(netsnmp_mirror_trees *self, const char *tree, const netsnmp_mirror_table *table)
{
    graft_served(self, tree, &(netsnmp_mirror_served) { .table = table });
}

static void
graft_tables(netsnmp_mirror_trees *self, const char *tree, const netsnmp_mirror_table *const *table)
{
    for (; *table; table++)
        graft_table(self, tree, *table);
}

/* Whatever answers in the default context, so that sysLocation and overrides carry over. */
static int
forward(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
        netsnmp_agent_request_info *reqinfo, netsnmp_request_info *requests)
{
    const netsnmp_variable_list *var = requests->requestvb;
    int             is_inside = !netsnmp_oid_is_subtree(reginfo->rootoid, reginfo->rootoid_len,
                                                        var->name, var->name_length);
    netsnmp_subtree *subtree = is_inside ?
        netsnmp_subtree_find(var->name, var->name_length, NULL, "") :
        netsnmp_subtree_find(reginfo->rootoid, reginfo->rootoid_len, NULL, "");

    (void) handler;
    if (!subtree || !subtree->reginfo)
        return SNMP_ERR_NOERROR;
    return netsnmp_call_handler(subtree->reginfo->handler, subtree->reginfo, reqinfo, requests);
}

static void
graft_common(netsnmp_mirror_trees *self, const char *tree)
{
    oid             root[] = { SNMP_OID_MIB2, MIB_SYSTEM, 0 }, *last = &root[OID_LENGTH(root) - 1];

    for (*last = 1; *last <= LAST_OF_SYSTEM; ++*last) {
        netsnmp_handler_registration *registration =
            netsnmp_create_handler_registration("system", forward, root, OID_LENGTH(root),
                                                HANDLER_CAN_RONLY);

        /* An extension may give a context a value of its own. */
        if (registration)
            registration->priority = DEFAULT_MIB_PRIORITY + 1;
        graft(self, tree, registration, NULL);
    }
    graft_tables(self, tree, netsnmp_mirror_if_agent_values);
}

/* It covers all of stock's, which would otherwise go on where ours ends. */
static void
graft_vacm_contexts(netsnmp_mirror_trees *self)
{
    const netsnmp_mirror_table *table = &netsnmp_mirror_vacm_context_table;
    const netsnmp_mirror_served served = { .table = table };
    netsnmp_handler_registration *registration =
        netsnmp_create_handler_registration(table->name, netsnmp_mirror_read, table->entry,
                                            table->entry_length - 1, HANDLER_CAN_RONLY);

    if (registration)
        registration->priority = DEFAULT_MIB_PRIORITY - 1;
    graft(self, NULL, registration, &served);
}

void
netsnmp_mirror_trees_plant(netsnmp_mirror_trees *self)
{
    graft_common(self, NAMESPACE_TREE);
    graft_common(self, VRF_TREE);
    graft_tables(self, NAMESPACE_TREE, netsnmp_mirror_ip_statistics_tables);
    graft_tables(self, NAMESPACE_TREE, netsnmp_mirror_ip_agent_values);
    graft_table(self, NULL, &netsnmp_mirror_opener_scalars);
    graft_table(self, NULL, &netsnmp_mirror_context_table);
    graft_table(self, NULL, &netsnmp_mirror_veth_peer_table);
    graft_vacm_contexts(self);
}

void
netsnmp_mirror_trees_add(netsnmp_mirror_trees *self, const netsnmp_mirror_table *table,
                         int to_contexts)
{
    graft_table(self, to_contexts ? NAMESPACE_TREE : NULL, table);
    if (to_contexts)
        graft_table(self, VRF_TREE, table);
}

void
netsnmp_mirror_trees_share(netsnmp_mirror_trees *self, const netsnmp_mirror_served *original)
{
    static const oid mib_2[] = { SNMP_OID_MIB2 };
    const netsnmp_mirror_table *table = original->table;

    if (netsnmp_oid_is_subtree(mib_2, OID_LENGTH(mib_2), table->entry, table->entry_length))
        return;
    switch (table->entry[OID_LENGTH(mib_2)]) {
    case MIB_INTERFACES:
    case MIB_AT:
    case MIB_IP:
    case MIB_TRANSMISSION:
    case MIB_IF:
    case MIB_IPV6:
        graft_served(self, VRF_TREE, original);
        graft_served(self, NAMESPACE_TREE, original);
        break;
    case MIB_TCP:
    case MIB_UDP:
        graft_served(self, NAMESPACE_TREE, original);
        break;
    default:
        break;
    }
}

void
netsnmp_mirror_trees_clear(netsnmp_mirror_trees *self)
{
    branch         *gone;

    while ((gone = self->branches) != NULL) {
        const netsnmp_handler_registration *registration = gone->registration;

        self->branches = gone->next;
        /* Stock's netsnmp_unregister_handler() reads the context's name after freeing it. */
        unregister_mib_context(registration->rootoid, registration->rootoid_len,
                               registration->priority, 0, 0, gone->tree);
        free(gone);
    }
}
