/* A network namespace's counters for IP, ICMP, TCP and UDP, and a few of its sysctls. */
#ifndef NETSNMP_MIRROR_HOST_IP_STATISTICS_H
#define NETSNMP_MIRROR_HOST_IP_STATISTICS_H

#include <stdint.h>

#include "netlink-mirror/base/reader.h"

#pragma GCC visibility push(hidden)

/* Each group numbers its counters from 1, as MIB-II numbers the scalars for IPv4. */
enum netsnmp_mirror_protocol {
    NETSNMP_MIRROR_OF_IP, NETSNMP_MIRROR_OF_IP6,
    NETSNMP_MIRROR_OF_ICMP, NETSNMP_MIRROR_OF_ICMP6,
    NETSNMP_MIRROR_OF_UDP, NETSNMP_MIRROR_OF_UDP6,
    NETSNMP_MIRROR_OF_TCP,
    NETSNMP_MIRROR_PROTOCOLS
};

enum netsnmp_mirror_ip_statistic {
    IP_STAT_FORWARDING = 1, IP_STAT_DEFAULT_TTL, IP_STAT_IN_RECEIVES, IP_STAT_IN_HDR_ERRORS,
    IP_STAT_IN_ADDR_ERRORS, IP_STAT_FORW_DATAGRAMS, IP_STAT_IN_UNKNOWN_PROTOS,
    IP_STAT_IN_DISCARDS, IP_STAT_IN_DELIVERS, IP_STAT_OUT_REQUESTS, IP_STAT_OUT_DISCARDS,
    IP_STAT_OUT_NO_ROUTES, IP_STAT_REASM_TIMEOUT, IP_STAT_REASM_REQDS, IP_STAT_REASM_OKS,
    IP_STAT_REASM_FAILS, IP_STAT_FRAG_OKS, IP_STAT_FRAG_FAILS, IP_STAT_FRAG_CREATES,
    /* MIB-II has none of these. */
    IP_STAT_IN_NO_ROUTES, IP_STAT_IN_TRUNCATED_PKTS, IP_STAT_IN_OCTETS, IP_STAT_OUT_OCTETS,
    IP_STAT_IN_MCAST_PKTS, IP_STAT_OUT_MCAST_PKTS, IP_STAT_IN_MCAST_OCTETS,
    IP_STAT_OUT_MCAST_OCTETS, IP_STAT_IN_BCAST_PKTS, IP_STAT_OUT_BCAST_PKTS,
    NETSNMP_MIRROR_GROUP_SIZE
};

typedef struct netsnmp_mirror_counter_group {
    uint32_t        known;      /* a bit for each that this kernel gave; the others are 0 */
    uint64_t        of[NETSNMP_MIRROR_GROUP_SIZE];
} netsnmp_mirror_counter_group;

#define NETSNMP_MIRROR_ICMP_TYPES 256

/* Of one type of ICMP message.  The kernel lists one of ICMPv6's only once it has counted one. */
typedef struct netsnmp_mirror_icmp_messages {
    uint8_t         has_in, has_out;
    uint32_t        in, out;
} netsnmp_mirror_icmp_messages;

typedef struct netsnmp_mirror_ip_statistics {
    netsnmp_mirror_counter_group groups[NETSNMP_MIRROR_PROTOCOLS];
    netsnmp_mirror_icmp_messages icmp6[NETSNMP_MIRROR_ICMP_TYPES];
    int             has_icmp6_types;
} netsnmp_mirror_ip_statistics;

extern const netsnmp_mirror_reader netsnmp_mirror_ip_statistics_reader;
/*
 * Each gives a long, which is -1 without IPv6.  They are apart because finding a sysctl takes
 * the kernel as long as there are namespaces in which it has found one.
 */
extern const netsnmp_mirror_reader netsnmp_mirror_ip6_forwarding, netsnmp_mirror_ip6_hop_limit,
    netsnmp_mirror_ip6_default_hop_limit;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_HOST_IP_STATISTICS_H */
