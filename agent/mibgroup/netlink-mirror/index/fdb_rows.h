/*
 * The rows that the forwarding entries make.  Where several entries share an
 * index, the first in the store's order makes the row.
 */
#ifndef NETSNMP_MIRROR_FDB_ROWS_H
#define NETSNMP_MIRROR_FDB_ROWS_H

#include "oid.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_fdb_row {
    const netsnmp_mirror_fdb_entry *entry;
    uint32_t        port;       /* 0 for the bridge itself */
} netsnmp_mirror_fdb_row;

typedef struct netsnmp_mirror_database {
    uint8_t         key[4];
    uint32_t        entries, learned;
} netsnmp_mirror_database;

extern const netsnmp_mirror_follower_type netsnmp_mirror_fdb_rows;

/* These find a netsnmp_mirror_fdb_row: by its address, and by database and address. */
netsnmp_mirror_seek netsnmp_mirror_seek_fdb_address, netsnmp_mirror_seek_fdb_entry;
/* Finds a netsnmp_mirror_database. */
netsnmp_mirror_seek netsnmp_mirror_seek_database;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_FDB_ROWS_H */
