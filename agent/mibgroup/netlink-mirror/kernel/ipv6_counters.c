#include <net-snmp/net-snmp-config.h>

#include <stdlib.h>
#include <string.h>

#include "ipv6_counters.h"
#include "proc.h"

/* The Ip6 lines come first, and take under 2 KB. */
#define TEXT_SIZE 4096

static uint64_t *
field_named(const char *name, size_t size, netsnmp_mirror_ipv6_counters *in)
{
    static const char names[NETSNMP_MIRROR_IPV6_COUNTERS][20] = {
        [IP6_IN_RECEIVES] = "InReceives",
        [IP6_IN_OCTETS] = "InOctets",
        [IP6_IN_HDR_ERRORS] = "InHdrErrors",
        [IP6_IN_NO_ROUTES] = "InNoRoutes",
        [IP6_IN_ADDR_ERRORS] = "InAddrErrors",
        [IP6_IN_UNKNOWN_PROTOS] = "InUnknownProtos",
        [IP6_IN_TRUNCATED_PKTS] = "InTruncatedPkts",
        [IP6_IN_DISCARDS] = "InDiscards",
        [IP6_IN_DELIVERS] = "InDelivers",
        [IP6_IN_MCAST_PKTS] = "InMcastPkts",
        [IP6_IN_MCAST_OCTETS] = "InMcastOctets",
        [IP6_REASM_REQDS] = "ReasmReqds",
        [IP6_REASM_OKS] = "ReasmOKs",
        [IP6_REASM_FAILS] = "ReasmFails",
        [IP6_OUT_REQUESTS] = "OutRequests",
        [IP6_OUT_OCTETS] = "OutOctets",
        [IP6_OUT_FORW_DATAGRAMS] = "OutForwDatagrams",
        [IP6_OUT_DISCARDS] = "OutDiscards",
        [IP6_OUT_NO_ROUTES] = "OutNoRoutes",
        [IP6_OUT_MCAST_PKTS] = "OutMcastPkts",
        [IP6_OUT_MCAST_OCTETS] = "OutMcastOctets",
        [IP6_FRAG_OKS] = "FragOKs",
        [IP6_FRAG_FAILS] = "FragFails",
        [IP6_FRAG_CREATES] = "FragCreates"
    };
    int             i;

    if (size == 7 && memcmp(name, "ifIndex", 7) == 0)
        return &in->if_index;
    if (size <= 3 || size - 3 >= sizeof(names[0]) || memcmp(name, "Ip6", 3) != 0)
        return NULL;
    for (i = 0; i < NETSNMP_MIRROR_IPV6_COUNTERS; i++)
        if (names[i][size - 3] == '\0' &&
            memcmp(names[i], name + 3, size - 3) == 0)
            return &in->of[i];
    return NULL;
}

void
netsnmp_mirror_parse_snmp6(const char *text, netsnmp_mirror_ipv6_counters *to)
{
    const char     *newline;

    memset(to, 0, sizeof(*to));
    for (; (newline = strchr(text, '\n')) != NULL; text = newline + 1) {
        size_t          size = strcspn(text, " \t\n");
        uint64_t       *field = field_named(text, size, to);

        if (field)
            *field = strtoull(text + size, NULL, 10);
    }
}

/* A link that has gone, or has no IPv6, leaves the counters zero. */
static int
read_file(int fd, netsnmp_mirror_ipv6_counters *to)
{
    char            text[TEXT_SIZE];

    netsnmp_mirror_read_start(fd, text, sizeof(text));
    netsnmp_mirror_parse_snmp6(text, to);
    return fd < 0 && fd != -ENOENT ? fd : 0;
}

static int
fetch_one(netsnmp_mirror_socket *unused, const netsnmp_mirror_link *link,
          void *value)
{
    char            path[sizeof(NETSNMP_MIRROR_SNMP6_DIRECTORY) + NETSNMP_MIRROR_NAME_SIZE];
    netsnmp_mirror_ipv6_counters *counters = value;
    int             rc;

    (void) unused;
    snprintf(path, sizeof(path), NETSNMP_MIRROR_SNMP6_DIRECTORY "/%s", link->name);
    rc = read_file(netsnmp_mirror_open_proc(path), counters);
    /* The name may have just passed to another link. */
    if (rc == 0 && counters->if_index && counters->if_index != link->kernel_index)
        return -ENODEV;
    return rc;
}

static int
take_file(const char *name, int directory, void *samples)
{
    netsnmp_mirror_ipv6_counters counters;
    int             rc = read_file(netsnmp_mirror_open_at(directory, name), &counters);

    return rc < 0 || !counters.if_index ? rc :
        netsnmp_mirror_samples_add(samples, (uint32_t) counters.if_index, NULL, &counters);
}

static int
fetch_all(netsnmp_mirror_socket *unused, netsnmp_mirror_samples *samples)
{
    (void) unused;
    return netsnmp_mirror_list_directory(netsnmp_mirror_open_proc(NETSNMP_MIRROR_SNMP6_DIRECTORY),
                                         take_file, samples);
}

const netsnmp_mirror_source netsnmp_mirror_snmp6_files = {
    sizeof(netsnmp_mirror_ipv6_counters), 0, NETSNMP_MIRROR_NO_SOCKET,
    NETSNMP_MIRROR_NO_SOCKET, fetch_one, fetch_all
};
