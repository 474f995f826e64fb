/*
 * A VRF, made to look like a namespace: its own link and its ports, what is on them,
 * and its routing table in the place of the main and the local one.
 */
#ifndef NETSNMP_MIRROR_VRF_H
#define NETSNMP_MIRROR_VRF_H

#include <stdint.h>

#include "netlink-mirror/base/place.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_vrf_place {
    netsnmp_mirror_place place;
    uint32_t        if_index;
} netsnmp_mirror_vrf_place;

/* Such a place's read_part. */
int             netsnmp_mirror_read_vrf(const netsnmp_mirror_place *place,
                                        struct netsnmp_mirror_dump *dump,
                                        struct netsnmp_mirror_socket *sock);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_VRF_H */
