/*
 * The rows that the forwarding entries make.  Where several entries share an
 * index, the first in the store's order makes the row.
 *
 * Netdisco drops the databases of local VLANs, as their numbers are above 4094,
 * but takes 0 for "no VLAN".  So their entries also make up a database 0.
 */
#ifndef NETSNMP_MIRROR_FDB_ROWS_H
#define NETSNMP_MIRROR_FDB_ROWS_H

#include "netlink-mirror/request/oid.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_fdb_row {
    uint8_t         address[6];
    uint16_t        origin;
    uint32_t        port;       /* 0 for the bridge itself */
} netsnmp_mirror_fdb_row;

extern const netsnmp_mirror_follower_type netsnmp_mirror_fdb_rows;

/* These find a netsnmp_mirror_fdb_row: by its address, and by database and address. */
netsnmp_mirror_seek netsnmp_mirror_seek_fdb_address, netsnmp_mirror_seek_fdb_entry;
/* Finds a database's number of learned entries, a uint32_t. */
netsnmp_mirror_seek_number netsnmp_mirror_seek_database;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_FDB_ROWS_H */
