/* Fetches the kernel's counters of traffic and errors. */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "abi.h"
#include "attributes.h"
#include "parse.h"
#include "proc.h"
#include "samples.h"

/* What is wanted of a struct rtnl_link_stats64, and where it goes. */
typedef struct reading {
    int             (*parse)(const struct nlattr *stats, void *value);
    void           *value;
    netsnmp_mirror_samples *samples;    /* NULL if it is for one link */
} reading;

static int
take_stats(const struct nlmsghdr *message, void *context)
{
    const reading  *self = context;
    netsnmp_mirror_attributes found;
    const struct abi_if_stats_msg *header;
    const struct ifinfomsg *link;
    uint32_t        if_index = 0;

    if (message->nlmsg_type == ABI_RTM_NEWSTATS &&
        (header = netsnmp_mirror_split_message(message, sizeof(*header), &found)) &&
        self->parse(found.of[ABI_IFLA_STATS_LINK_64], self->value))
        if_index = header->if_index;
    if (message->nlmsg_type == RTM_NEWLINK &&
        (link = netsnmp_mirror_split_message(message, sizeof(*link), &found)) &&
        self->parse(found.of[IFLA_STATS64], self->value))
        if_index = (uint32_t) link->ifi_index;
    if (!self->samples)
        return if_index ? 0 : -ENODATA;
    return if_index ? netsnmp_mirror_samples_add(self->samples, if_index, NULL, self->value) : 0;
}

/* Of one link, or with an if_index of 0 of every link. */
static int
ask(netsnmp_mirror_socket *sock, uint32_t if_index, netsnmp_mirror_message_fn *take, void *context)
{
    netsnmp_mirror_request request;
    struct abi_if_stats_msg *header =
        netsnmp_mirror_request_begin(&request, ABI_RTM_GETSTATS, if_index == 0, sizeof(*header));
    int             rc;

    header->if_index = if_index;
    header->filter_mask = 1U << (ABI_IFLA_STATS_LINK_64 - 1);
    rc = netsnmp_mirror_socket_query(sock, &request, take, context);
    if (rc != -EOPNOTSUPP && rc != -EINVAL)
        return rc;
    /* Before Linux 4.7 counters come only with the whole link. */
    netsnmp_mirror_request_link(&request, if_index, 1);
    return netsnmp_mirror_socket_query(sock, &request, take, context);
}

int
netsnmp_mirror_take_counters(const struct nlmsghdr *message, void *samples)
{
    netsnmp_mirror_counters counters;

    return take_stats(message, &(reading) { netsnmp_mirror_parse_counters, &counters, samples });
}

static int
fetch_counters(netsnmp_mirror_socket *sock, const netsnmp_mirror_link *link, void *counters)
{
    return ask(sock, link->kernel_index, take_stats,
               &(reading) { netsnmp_mirror_parse_counters, counters, NULL });
}

static int
fetch_all_counters(netsnmp_mirror_socket *sock, netsnmp_mirror_samples *samples)
{
    return ask(sock, 0, netsnmp_mirror_take_counters, samples);
}

const netsnmp_mirror_source netsnmp_mirror_netlink_counters = {
    sizeof(netsnmp_mirror_counters), 0, NETLINK_ROUTE, NETLINK_ROUTE,
    fetch_counters, fetch_all_counters
};

static int
parse_errors(const struct nlattr *attribute, void *errors)
{
    netsnmp_mirror_link_errors *to = errors;
    struct rtnl_link_stats64 stats;

    if (!netsnmp_mirror_attribute_copy(attribute, &stats, sizeof(stats)))
        return 0;
    to->rx_errors = (uint32_t) stats.rx_errors;
    to->rx_dropped = (uint32_t) stats.rx_dropped;
    to->rx_missed_errors = (uint32_t) stats.rx_missed_errors;
    to->rx_crc_errors = (uint32_t) stats.rx_crc_errors;
    to->rx_frame_errors = (uint32_t) stats.rx_frame_errors;
    to->rx_fifo_errors = (uint32_t) stats.rx_fifo_errors;
    to->multicast = (uint32_t) stats.multicast;
    to->tx_errors = (uint32_t) stats.tx_errors;
    to->tx_dropped = (uint32_t) stats.tx_dropped;
    to->tx_aborted_errors = (uint32_t) stats.tx_aborted_errors;
    to->tx_carrier_errors = (uint32_t) stats.tx_carrier_errors;
    to->tx_fifo_errors = (uint32_t) stats.tx_fifo_errors;
    return 1;
}

int
netsnmp_mirror_take_errors(const struct nlmsghdr *message, void *samples)
{
    netsnmp_mirror_link_errors errors;

    return take_stats(message, &(reading) { parse_errors, &errors, samples });
}

static int
fetch_errors(netsnmp_mirror_socket *sock, const netsnmp_mirror_link *link, void *errors)
{
    return ask(sock, link->kernel_index, take_stats, &(reading) { parse_errors, errors, NULL });
}

static int
fetch_all_errors(netsnmp_mirror_socket *sock, netsnmp_mirror_samples *samples)
{
    return ask(sock, 0, netsnmp_mirror_take_errors, samples);
}

const netsnmp_mirror_source netsnmp_mirror_netlink_errors = {
    sizeof(netsnmp_mirror_link_errors), NETSNMP_MIRROR_KEEP_OLD, NETLINK_ROUTE, NETLINK_ROUTE,
    fetch_errors, fetch_all_errors
};

int
netsnmp_mirror_parse_proc_line(const char *line, char name[NETSNMP_MIRROR_NAME_SIZE],
                               netsnmp_mirror_counters *to)
{
    char           *at = strchr(line, ':'), *end;
    uint64_t        column[16];
    size_t          i;

    line += strspn(line, " ");
    if (!at || at - line >= NETSNMP_MIRROR_NAME_SIZE)
        return 0;
    memcpy(name, line, (size_t) (at - line));
    name[at++ - line] = '\0';
    for (i = 0; i < sizeof(column) / sizeof(column[0]); i++, at = end) {
        column[i] = strtoull(at, &end, 10);
        if (end == at)
            return 0;
    }
    to->in_octets = column[0];
    to->in_packets = column[1];
    to->in_errors = column[2];
    to->in_discards = column[3];
    to->in_multicasts = column[7];
    to->out_octets = column[8];
    to->out_packets = column[9];
    to->out_errors = column[10];
    to->out_discards = column[11];
    to->collisions = column[13];
    return 1;
}

static int
take_line(char *line, void *samples)
{
    char            name[NETSNMP_MIRROR_NAME_SIZE];
    netsnmp_mirror_counters counters;

    return netsnmp_mirror_parse_proc_line(line, name, &counters) ?
        netsnmp_mirror_samples_add(samples, 0, name, &counters) : 0;
}

static int
read_proc(netsnmp_mirror_socket *unused, netsnmp_mirror_samples *samples)
{
    (void) unused;
    return netsnmp_mirror_read_lines("/proc/net/dev", take_line, samples);
}

const netsnmp_mirror_source netsnmp_mirror_proc_counters = {
    sizeof(netsnmp_mirror_counters), NETSNMP_MIRROR_BY_NAME,
    NETSNMP_MIRROR_NO_SOCKET, NETSNMP_MIRROR_NO_SOCKET, NULL, read_proc
};
