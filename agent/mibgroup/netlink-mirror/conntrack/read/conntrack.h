/* How full the kernel's table of tracked connections is, and what it has turned away. */
#ifndef NETSNMP_MIRROR_CONNTRACK_H
#define NETSNMP_MIRROR_CONNTRACK_H

#include <stdint.h>

#include "netlink-mirror/base/reader.h"

#pragma GCC visibility push(hidden)

/* As the MIB numbers them. */
enum netsnmp_mirror_conntrack_value {
    NETSNMP_MIRROR_CT_ENTRIES = 1,
    NETSNMP_MIRROR_CT_MAXIMUM,
    NETSNMP_MIRROR_CT_FAILED_INSERTS,
    NETSNMP_MIRROR_CT_DROPS,
    NETSNMP_MIRROR_CT_EARLY_DROPS,
    NETSNMP_MIRROR_CT_VALUES
};

typedef struct netsnmp_mirror_conntrack {
    /* A value is unknown while the module is not loaded, or if it lacks the file. */
    uint8_t         known[NETSNMP_MIRROR_CT_VALUES];
    uint32_t        of[NETSNMP_MIRROR_CT_VALUES];
    /* Each counter's field in /proc/net/stat/nf_conntrack, from 1; or 0. */
    unsigned        field_of[NETSNMP_MIRROR_CT_VALUES];
} netsnmp_mirror_conntrack;

extern const netsnmp_mirror_reader netsnmp_mirror_conntrack_reader;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CONNTRACK_H */
