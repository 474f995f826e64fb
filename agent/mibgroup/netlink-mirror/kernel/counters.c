/* Fetches traffic counters. */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "abi.h"
#include "attributes.h"
#include "parse.h"
#include "proc.h"
#include "samples.h"

const struct nlattr *
netsnmp_mirror_stats_of(const struct nlmsghdr *message, uint32_t *if_index)
{
    netsnmp_mirror_attributes found;
    const struct abi_if_stats_msg *stats;
    const struct ifinfomsg *link;

    if (message->nlmsg_type == ABI_RTM_NEWSTATS &&
        (stats = netsnmp_mirror_split_message(message, sizeof(*stats), &found))) {
        *if_index = stats->if_index;
        return found.of[ABI_IFLA_STATS_LINK_64];
    }
    if (message->nlmsg_type == RTM_NEWLINK &&
        (link = netsnmp_mirror_split_message(message, sizeof(*link), &found))) {
        *if_index = (uint32_t) link->ifi_index;
        return found.of[IFLA_STATS64];
    }
    return NULL;
}

/* The link's index, or 0 if the message holds no counters. */
static uint32_t
parse_message(const struct nlmsghdr *message, netsnmp_mirror_counters *to)
{
    uint32_t        if_index = 0;
    const struct nlattr *stats = netsnmp_mirror_stats_of(message, &if_index);

    return netsnmp_mirror_parse_counters(stats, to) ? if_index : 0;
}

static int
take_one(const struct nlmsghdr *message, void *counters)
{
    return parse_message(message, counters) ? 0 : -ENODATA;
}

static int
keep(netsnmp_mirror_samples *samples, uint32_t if_index, const char *name,
     const netsnmp_mirror_counters *counters)
{
    netsnmp_mirror_counters *room =
        netsnmp_mirror_samples_add(samples, if_index, name);

    if (!room)
        return -ENOMEM;
    *room = *counters;
    return 0;
}

int
netsnmp_mirror_take_counters(const struct nlmsghdr *message, void *samples)
{
    netsnmp_mirror_counters counters;
    uint32_t        if_index = parse_message(message, &counters);

    return if_index ? keep(samples, if_index, NULL, &counters) : 0;
}

int
netsnmp_mirror_query_stats(netsnmp_mirror_socket *sock, uint32_t if_index,
                           netsnmp_mirror_message_fn *take, void *context)
{
    netsnmp_mirror_request request;
    struct abi_if_stats_msg *header =
        netsnmp_mirror_request_begin(&request, ABI_RTM_GETSTATS, if_index == 0,
                                     sizeof(*header));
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

static int
fetch_one(netsnmp_mirror_socket *sock, const netsnmp_mirror_link *link,
          void *counters)
{
    return netsnmp_mirror_query_stats(sock, link->kernel_index, take_one, counters);
}

static int
fetch_all(netsnmp_mirror_socket *sock, netsnmp_mirror_samples *samples)
{
    return netsnmp_mirror_query_stats(sock, 0, netsnmp_mirror_take_counters, samples);
}

const netsnmp_mirror_source netsnmp_mirror_netlink_counters = {
    sizeof(netsnmp_mirror_counters), 0, NETLINK_ROUTE, NETLINK_ROUTE,
    fetch_one, fetch_all
};

int
netsnmp_mirror_parse_proc_line(const char *line, size_t size,
                               char name[NETSNMP_MIRROR_NAME_SIZE],
                               netsnmp_mirror_counters *to)
{
    const char     *end = line + size;
    const char     *at = memchr(line, ':', size);
    uint64_t        column[16];
    size_t          i;

    while (line < end && *line == ' ')
        line++;
    if (!at || at - line >= NETSNMP_MIRROR_NAME_SIZE)
        return 0;
    memcpy(name, line, (size_t) (at - line));
    name[at++ - line] = '\0';

    for (i = 0; i < sizeof(column) / sizeof(column[0]); i++) {
        while (at < end && *at == ' ')
            at++;
        if (at == end || *at < '0' || *at > '9')
            return 0;
        for (column[i] = 0; at < end && *at >= '0' && *at <= '9'; at++)
            column[i] = column[i] * 10 + (uint64_t) (*at - '0');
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
read_lines(int fd, netsnmp_mirror_samples *samples)
{
    char            buffer[16384];
    size_t          held = 0;
    ssize_t         got;

    while ((got = read(fd, buffer + held, sizeof(buffer) - held)) > 0) {
        const char     *line = buffer, *end = buffer + held + got, *newline;

        while ((newline = memchr(line, '\n', (size_t) (end - line))) != NULL) {
            char            name[NETSNMP_MIRROR_NAME_SIZE];
            netsnmp_mirror_counters counters;

            if (netsnmp_mirror_parse_proc_line(line, (size_t) (newline - line),
                                               name, &counters) &&
                keep(samples, 0, name, &counters) < 0)
                return -ENOMEM;
            line = newline + 1;
        }
        held = (size_t) (end - line);
        memmove(buffer, line, held);
    }
    return got < 0 ? -errno : 0;
}

static int
read_proc(netsnmp_mirror_socket *unused, netsnmp_mirror_samples *samples)
{
    int             fd = netsnmp_mirror_open_proc("/proc/net/dev");
    int             rc;

    (void) unused;
    if (fd < 0)
        return fd;
    rc = read_lines(fd, samples);
    close(fd);
    return rc;
}

const netsnmp_mirror_source netsnmp_mirror_proc_counters = {
    sizeof(netsnmp_mirror_counters), NETSNMP_MIRROR_BY_NAME,
    NETSNMP_MIRROR_NO_SOCKET, NETSNMP_MIRROR_NO_SOCKET, NULL, read_proc
};
