/* IP-MIB's icmp scalars, icmpStatsTable and icmpMsgStatsTable. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "ip_statistics.h"

enum {
    IN_MSGS = 1, IN_ERRORS, IN_DEST_UNREACHS, IN_TIME_EXCDS, IN_PARM_PROBS, IN_SRC_QUENCHS,
    IN_REDIRECTS, IN_ECHOS, IN_ECHO_REPS, IN_TIMESTAMPS, IN_TIMESTAMP_REPS, IN_ADDR_MASKS,
    IN_ADDR_MASK_REPS,
    /* The same again, for what was sent. */
    OUT_MSGS, OUT_ERRORS,
    LAST_SCALAR = 2 * IN_ADDR_MASK_REPS
};
enum { STATS_IN_MSGS = 2, STATS_IN_ERRORS, STATS_OUT_MSGS, STATS_OUT_ERRORS };
enum { MSG_IN_PKTS = 3, MSG_OUT_PKTS };

#define LAST_ICMP6_ERROR 4

typedef netsnmp_mirror_icmp_messages message_row;

static int
get_scalar(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    const netsnmp_mirror_ip_statistics *all = netsnmp_mirror_ip_statistics_of(query);

    (void) row;
    if (!all)
        return SNMP_ERR_GENERR;
    return netsnmp_mirror_set_counter(var, all->groups[NETSNMP_MIRROR_OF_ICMP].of[column]);
}

/* Stock gives the error messages sent, not the kernel's count of failures to send. */
static uint64_t
icmp6_errors_sent(const netsnmp_mirror_ip_statistics *all)
{
    uint64_t        sum = 0;
    uint32_t        type;

    for (type = 1; type <= LAST_ICMP6_ERROR; type++)
        sum += all->icmp6[type].out;
    return sum;
}

static int
get_stats_column(netsnmp_mirror_query *query, const void *row, oid column,
                 netsnmp_variable_list *var)
{
    static const uint8_t counter_in[] = {
        [STATS_IN_MSGS] = IN_MSGS, [STATS_IN_ERRORS] = IN_ERRORS,
        [STATS_OUT_MSGS] = OUT_MSGS, [STATS_OUT_ERRORS] = OUT_ERRORS
    };
    const netsnmp_mirror_ip_statistics *all = netsnmp_mirror_ip_statistics_of(query);
    int             ipv6 = *(const oid *) row == NETSNMP_MIRROR_IPV6;
    const netsnmp_mirror_counter_group *group;

    if (!all)
        return SNMP_ERR_GENERR;
    group = &all->groups[ipv6 ? NETSNMP_MIRROR_OF_ICMP6 : NETSNMP_MIRROR_OF_ICMP];
    return netsnmp_mirror_set_counter(var, ipv6 && column == STATS_OUT_ERRORS ?
                                      icmp6_errors_sent(all) : group->of[counter_in[column]]);
}

/* For IPv4 stock has the types of MIB-II, whatever others were counted. */
static message_row
ipv4_messages(const netsnmp_mirror_ip_statistics *all, uint32_t type)
{
    static const uint8_t scalar_for[] = {
        [0] = IN_ECHO_REPS, [3] = IN_DEST_UNREACHS, [4] = IN_SRC_QUENCHS, [5] = IN_REDIRECTS,
        [8] = IN_ECHOS, [11] = IN_TIME_EXCDS, [12] = IN_PARM_PROBS, [13] = IN_TIMESTAMPS,
        [14] = IN_TIMESTAMP_REPS, [17] = IN_ADDR_MASKS, [18] = IN_ADDR_MASK_REPS
    };
    const uint64_t *of = all->groups[NETSNMP_MIRROR_OF_ICMP].of;
    int             scalar = type < sizeof(scalar_for) ? scalar_for[type] : 0;

    return (message_row) { scalar != 0, scalar != 0, of[scalar], of[scalar + OUT_MSGS - IN_MSGS] };
}

/* For IPv6 it has the types that were counted, and the usual ones until there is any. */
static message_row
ipv6_messages(const netsnmp_mirror_ip_statistics *all, uint32_t type)
{
    message_row     row = all->icmp6[type];

#ifdef NETSNMP_ENABLE_IPV6
    enum { ECHO_REQUEST = 128, LISTENER_QUERY = 130, ROUTER_ADVERT = 134, REDIRECT = 137 };

    if (!all->has_icmp6_types) {
        row.has_in = (type >= 1 && type <= LAST_ICMP6_ERROR) ||
            (type >= ECHO_REQUEST && type <= REDIRECT);
        row.has_out = row.has_in && type != LISTENER_QUERY && type != ROUTER_ADVERT;
    }
#endif
    return row;
}

static const void *
seek_message(netsnmp_mirror_query *query, const netsnmp_mirror_index *from,
             netsnmp_mirror_index *found)
{
    const netsnmp_mirror_ip_statistics *all = netsnmp_mirror_ip_statistics_of(query);
    oid             version;
    uint32_t        type;

    found->length = 2;
    for (version = NETSNMP_MIRROR_IPV4; all && version <= NETSNMP_MIRROR_IPV6; version++)
        for (type = 0; type < NETSNMP_MIRROR_ICMP_TYPES; type++) {
            message_row     row;

            found->id[0] = version;
            found->id[1] = type;
            if (netsnmp_mirror_index_compare(found, from) < 0)
                continue;
            row = version == NETSNMP_MIRROR_IPV4 ? ipv4_messages(all, type) :
                ipv6_messages(all, type);
            if (row.has_in || row.has_out)
                return NETSNMP_MIRROR_KEEP_ROW(query, row);
        }
    return NULL;
}

static int
get_message_column(netsnmp_mirror_query *query, const void *any_row, oid column,
                   netsnmp_variable_list *var)
{
    const message_row *row = any_row;

    (void) query;
    if (!(column == MSG_IN_PKTS ? row->has_in : row->has_out))
        return SNMP_NOSUCHINSTANCE;
    return netsnmp_mirror_set_counter(var, column == MSG_IN_PKTS ? row->in : row->out);
}

const netsnmp_mirror_table netsnmp_mirror_icmp_scalars = {
    .name = "icmp",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 5),
    .columns = NETSNMP_MIRROR_COLUMNS(IN_MSGS, LAST_SCALAR),
    .seek = netsnmp_mirror_seek_scalar,
    .get_column = get_scalar
};

const netsnmp_mirror_table netsnmp_mirror_icmp_stats_table = {
    .name = "icmpStatsTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 5, 29, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(STATS_IN_MSGS, STATS_OUT_ERRORS),
    .seek_number = netsnmp_mirror_seek_ip_version,
    .get_column = get_stats_column
};

const netsnmp_mirror_table netsnmp_mirror_icmp_msg_stats_table = {
    .name = "icmpMsgStatsTable",
    NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 5, 30, 1),
    .columns = NETSNMP_MIRROR_COLUMNS(MSG_IN_PKTS, MSG_OUT_PKTS),
    .seek = seek_message,
    .get_column = get_message_column
};
