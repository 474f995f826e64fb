#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "netlink-mirror/index/if_rows.h"
#include "netlink-mirror/module.h"
#include "netlink-mirror/stock/words.h"
#include "if_stack.h"

#define FEATURE(name, bit) { name, NETSNMP_MIRROR_DETAIL_##bit }
static const struct feature {
    const char     *name;
    unsigned        detail;
} features[] = {
    {"stock", 0},
    FEATURE("full", FULL),
    FEATURE("ifAlias", ALIAS),
    FEATURE("ifOperStatus", OPER_STATUS),
    FEATURE("ifType", TYPE),
    FEATURE("ifConnectorPresent", CONNECTOR),
    FEATURE("ifPromiscuousMode", PROMISCUITY),
    FEATURE("ifSpeed", SPEED),
    FEATURE("ifStackTable", STACK),
    FEATURE("deletions", DELETIONS),
    FEATURE("addresses", ADDRESSES),
    FEATURE("neighbours", NEIGHBOURS),
    FEATURE("routers", ROUTERS),
    FEATURE("routes", ROUTES),
    {"allTables", NETSNMP_MIRROR_DETAIL_ROUTES | NETSNMP_MIRROR_DETAIL_ALL_TABLES},
    FEATURE("memory", MEMORY),
    FEATURE("fileSystems", FILE_SYSTEMS),
    {NULL, 0}
};

static const struct feature *
feature_named(const char *word, size_t length)
{
    const struct feature *feature = features;

    while (feature->name && !netsnmp_mirror_is_word(word, length, feature->name))
        feature++;
    return feature->name ? feature : NULL;
}

static void
refuse_feature(const char *token, const char *word, size_t length)
{
    const struct feature *feature;
    char            names[256] = "";

    for (feature = features; feature->name; feature++) {
        strlcat(names, feature->name, sizeof(names));
        strlcat(names, feature[1].name ? ", " : "", sizeof(names));
    }
    netsnmp_config_error("%s takes one or more of %s; not \"%.*s\"", token, names,
                         (int) length, word);
}

static void
parse_detail(const char *token, char *line)
{
    const char     *word = line;
    size_t          length = netsnmp_mirror_next_word(&word, 0);
    unsigned        detail = 0;

    do {
        const struct feature *feature = feature_named(word, length);

        if (!feature) {
            refuse_feature(token, word, length);
            return;
        }
        detail |= feature->detail;
    } while ((length = netsnmp_mirror_next_word(&word, length)) > 0);
    netsnmp_mirror_config.detail = detail;
    if (detail)
        netsnmp_mirror_warn_unless_active(token);
}

static void
reset_detail(void)
{
    netsnmp_mirror_config.detail = 0;
}

static int
wants_stack(void)
{
    return NETSNMP_MIRROR_SHOWS(&netsnmp_mirror_config, STACK) &&
        netsnmp_mirror_interfaces_of(netsnmp_mirror_instance());
}

#ifdef USING_NETLINK_MIRROR_MIB_IP_CIDR_ROUTE_TABLE_MODULE
static int
wants_route_number(void)
{
    return NETSNMP_MIRROR_SHOWS(&netsnmp_mirror_config, ROUTES) &&
        netsnmp_mirror_interfaces_of(netsnmp_mirror_instance());
}
#endif

const netsnmp_mirror_feature netsnmp_mirror_detail_feature = {
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkDetail", .usage = "stock|full|FEATURE...", .parse = parse_detail },
        { 0 }
    },
    .offered = (const netsnmp_mirror_offered[]) {
        { .table = &netsnmp_mirror_if_stack_table, .is_wanted = wants_stack },
        { .table = &netsnmp_mirror_if_stack_last_change, .is_wanted = wants_stack },
#ifdef USING_NETLINK_MIRROR_MIB_IP_CIDR_ROUTE_TABLE_MODULE
        { .table = &netsnmp_mirror_ip_cidr_route_number, .is_wanted = wants_route_number },
#endif
        { 0 }
    },
    .before_config = reset_detail
};
