/* The agent's end of the search for owners. */
#ifndef NETSNMP_MIRROR_OWNERS_H
#define NETSNMP_MIRROR_OWNERS_H

#include "netlink-mirror/base/reader.h"
#include "../opener/search.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_owner_reader {
    netsnmp_mirror_reader reader;       /* whose variant is the subject */
    int             helper;
} netsnmp_mirror_owner_reader;

/* For such a reader.  Gives a tree of netsnmp_mirror_owning_process. */
int             netsnmp_mirror_read_owners(const netsnmp_mirror_reader *reader, void **owners);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_OWNERS_H */
