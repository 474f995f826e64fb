#include <net-snmp/net-snmp-config.h>

#include "records.h"

const netsnmp_mirror_layout *
netsnmp_mirror_layout_of(int store)
{
    static const netsnmp_mirror_layout link = {
        offsetof(netsnmp_mirror_link, if_index),
        offsetof(netsnmp_mirror_link, stamps),
        offsetof(netsnmp_mirror_link, stamps),
        sizeof(netsnmp_mirror_link)
    };
    static const netsnmp_mirror_layout address = {
        offsetof(netsnmp_mirror_address, scope),
        offsetof(netsnmp_mirror_address, read_at),
        offsetof(netsnmp_mirror_address, stamps),
        sizeof(netsnmp_mirror_address)
    };
    static const netsnmp_mirror_layout neighbour = {
        offsetof(netsnmp_mirror_neighbour, flags),
        offsetof(netsnmp_mirror_neighbour, stamps),
        offsetof(netsnmp_mirror_neighbour, stamps),
        sizeof(netsnmp_mirror_neighbour)
    };
    static const netsnmp_mirror_layout fdb_entry = {
        offsetof(netsnmp_mirror_fdb_entry, origin),
        sizeof(netsnmp_mirror_fdb_entry),
        sizeof(netsnmp_mirror_fdb_entry),
        sizeof(netsnmp_mirror_fdb_entry)
    };

    if (store == NETSNMP_MIRROR_FDB)
        return &fdb_entry;
    if (store == NETSNMP_MIRROR_LINKS)
        return &link;
    return store == NETSNMP_MIRROR_ADDRESSES ? &address : &neighbour;
}
