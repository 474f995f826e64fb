/*
 * A link's IPv6 counters, from /proc/net/dev_snmp6.  IFLA_INET6_STATS would be
 * quicker, but it is a bare array whose order differs between kernels.  The
 * files name each counter, and reading them takes no RTNL lock.
 */
#ifndef NETSNMP_MIRROR_IPV6_COUNTERS_H
#define NETSNMP_MIRROR_IPV6_COUNTERS_H

#include "samples.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_SNMP6_DIRECTORY "/proc/net/dev_snmp6"

enum netsnmp_mirror_ipv6_counter {
    IP6_IN_RECEIVES, IP6_IN_OCTETS, IP6_IN_HDR_ERRORS, IP6_IN_NO_ROUTES,
    IP6_IN_ADDR_ERRORS, IP6_IN_UNKNOWN_PROTOS, IP6_IN_TRUNCATED_PKTS,
    IP6_IN_DISCARDS, IP6_IN_DELIVERS, IP6_IN_MCAST_PKTS, IP6_IN_MCAST_OCTETS,
    IP6_REASM_REQDS, IP6_REASM_OKS, IP6_REASM_FAILS,
    IP6_OUT_REQUESTS, IP6_OUT_OCTETS, IP6_OUT_FORW_DATAGRAMS, IP6_OUT_DISCARDS,
    IP6_OUT_NO_ROUTES, IP6_OUT_MCAST_PKTS, IP6_OUT_MCAST_OCTETS,
    IP6_FRAG_OKS, IP6_FRAG_FAILS, IP6_FRAG_CREATES,
    NETSNMP_MIRROR_IPV6_COUNTERS
};

typedef struct netsnmp_mirror_ipv6_counters {
    uint64_t        if_index;   /* 0 for a link without IPv6 */
    uint64_t        of[NETSNMP_MIRROR_IPV6_COUNTERS];
} netsnmp_mirror_ipv6_counters;

extern const netsnmp_mirror_source netsnmp_mirror_snmp6_files;

/* Reads the complete lines of one file's text. */
void            netsnmp_mirror_parse_snmp6(const char *text, netsnmp_mirror_ipv6_counters *to);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_IPV6_COUNTERS_H */
