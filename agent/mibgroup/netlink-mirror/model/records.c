#include <net-snmp/net-snmp-config.h>

#include "records.h"

#define LAYOUT(type, after_key, after_compared) { \
    offsetof(type, after_key), offsetof(type, after_compared), offsetof(type, stamps), sizeof(type) \
}

const netsnmp_mirror_layout *
netsnmp_mirror_layout_of(int store)
{
    static const netsnmp_mirror_layout layouts[NETSNMP_MIRROR_STORES] = {
        [NETSNMP_MIRROR_LINKS] = LAYOUT(netsnmp_mirror_link, if_index, stamps),
        [NETSNMP_MIRROR_ADDRESSES] = LAYOUT(netsnmp_mirror_address, scope, read_at),
        [NETSNMP_MIRROR_NEIGHBOURS] = LAYOUT(netsnmp_mirror_neighbour, flags, stamps),
        [NETSNMP_MIRROR_FDB] = {
            offsetof(netsnmp_mirror_fdb_entry, origin), sizeof(netsnmp_mirror_fdb_entry),
            sizeof(netsnmp_mirror_fdb_entry), sizeof(netsnmp_mirror_fdb_entry)
        }
    };

    return &layouts[store];
}
