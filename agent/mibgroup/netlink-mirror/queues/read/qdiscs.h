/* The queueing disciplines that are attached directly to links, with their counters. */
#ifndef NETSNMP_MIRROR_QDISCS_H
#define NETSNMP_MIRROR_QDISCS_H

#include "netlink-mirror/model/records.h"
#include "netlink-mirror/base/reader.h"

#pragma GCC visibility push(hidden)

/* As nsMirrorQueueHook numbers them. */
enum { NETSNMP_MIRROR_ROOT_HOOK = 1, NETSNMP_MIRROR_INGRESS_HOOK };

typedef struct netsnmp_mirror_qdisc {
    uint8_t         link_key[4], hook;  /* the key */
    char            kind[NETSNMP_MIRROR_NAME_SIZE];
    uint32_t        drops, overlimits, backlog_octets, backlog_packets;
} netsnmp_mirror_qdisc;

/* Its contents are a B+-tree of them, without the noqueue that most virtual links have. */
extern const netsnmp_mirror_reader netsnmp_mirror_qdiscs;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_QDISCS_H */
