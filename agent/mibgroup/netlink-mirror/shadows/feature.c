#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/agent/agent_callbacks.h>

#include "netlink-mirror/module.h"

/* A set of tables.  A subagent registers column by column, and again each time that it connects. */
static netsnmp_btree *reported;

static void
report(const netsnmp_mirror_table *table, const netsnmp_subtree *shadow)
{
    /* An override is labelled with its OID. */
    const char     *who = netsnmp_find_handler_by_name(shadow->reginfo, "override") ?
        "override" : shadow->label_a;
    char            where[256] = "";
    size_t          i, length = 0;

    for (i = 0; i < shadow->namelen && length < sizeof(where); i++)
        length += (size_t) snprintf(where + length, sizeof(where) - length,
                                    ".%" NETSNMP_PRIo "u", shadow->name_a[i]);
    /* After a comma, a subagent's label holds addresses in our memory. */
    snmp_log(LOG_WARNING, "netlink mirror: %s is shadowed at %s by %.*s, "
             "which answers in the mirror's place\n", table->name, where,
             (int) strcspn(who, ","), who);
}

static void
inspect(const netsnmp_mirror_table *table)
{
    const netsnmp_subtree *shadow = netsnmp_mirror_shadow_of(table);
    int             is_new;

    if (shadow && !reported)
        reported = netsnmp_btree_create(sizeof(void *), sizeof(void *));
    if (!shadow && reported)
        netsnmp_btree_remove(reported, &table);
    if (shadow && (!reported || !netsnmp_btree_insert(reported, &table, &is_new) || is_new))
        report(table, shadow);
}

static void
inspect_all(int is_start)
{
    const netsnmp_mirror_served *served;
    size_t          i;

    (void) is_start;
    for (i = 0; (served = netsnmp_mirror_served_table(i)) != NULL; i++)
        if (served->netns)
            inspect(served->table);
}

/* The registry is searched only for what lands on a table that is not reported yet. */
static int
after_registration(int major, int minor, void *server, void *client)
{
    const struct register_parameters *made = server;
    const netsnmp_mirror_served *served;
    size_t          i;

    (void) major, (void) minor, (void) client;
    if (made->contextName && made->contextName[0])
        return 0;
    for (i = 0; (served = netsnmp_mirror_served_table(i)) != NULL; i++)
        if (served->netns &&
            snmp_oidtree_compare(made->name, made->namelen, served->table->entry,
                                 served->table->entry_length) == 0 &&
            !(reported && netsnmp_btree_find(reported, &served->table)))
            inspect(served->table);
    return 0;
}

static void
setup(void)
{
    snmp_register_callback(SNMP_CALLBACK_APPLICATION, SNMPD_CALLBACK_REGISTER_OID,
                           after_registration, NULL);
}

const netsnmp_mirror_feature netsnmp_mirror_shadows_feature = {
    .name = "mirror_shadows",
    .setup = setup,
    .serve = inspect_all
};
