/* Where the other end of each veth is.  No event tells when that end moves. */
#ifndef NETSNMP_MIRROR_VETH_PEERS_H
#define NETSNMP_MIRROR_VETH_PEERS_H

#include "opener.h"
#include "netlink-mirror/base/reader.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_veth_peer {
    uint32_t        if_index;
    uint32_t        peer_index;
    int32_t         nsid;       /* -1 where both ends are here */
    uint64_t        inode;      /* of that namespace; 0 if the opener does not list it */
} netsnmp_mirror_veth_peer;

/* Its contents are a netsnmp_mirror_array of those, in order. */
typedef struct netsnmp_mirror_veth_reader {
    netsnmp_mirror_reader reader;       /* whose variant holds the flags of the list */
    netsnmp_mirror_opener *opener;      /* or NULL */
} netsnmp_mirror_veth_reader;

void            netsnmp_mirror_veth_reader_open(netsnmp_mirror_veth_reader *self,
                                                netsnmp_mirror_opener *opener, unsigned flags);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_VETH_PEERS_H */
