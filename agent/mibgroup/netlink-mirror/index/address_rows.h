/*
 * The rows of ipAddressTable and ipAddressPrefixTable.
 *
 * Many links may claim one address, as the links of a PPP concentrator do,
 * but the table has room for one row.  The rows and the prefixes that they
 * point to are therefore kept up to date here, ready for a seek.
 */
#ifndef NETSNMP_MIRROR_ADDRESS_ROWS_H
#define NETSNMP_MIRROR_ADDRESS_ROWS_H

#include "../request/oid.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_address_row {
    /* The index, a byte for each sub-identifier: type, length, address, zone. */
    uint8_t         key[22];
    uint8_t         is_broadcast;
    netsnmp_mirror_stamps stamps;
    const netsnmp_mirror_address *address;
} netsnmp_mirror_address_row;

extern const netsnmp_mirror_follower_type netsnmp_mirror_address_rows;

/* Both give a netsnmp_mirror_address_row: for a prefix, its lowest. */
netsnmp_mirror_seek netsnmp_mirror_seek_address_row, netsnmp_mirror_seek_prefix_row;

/* Appends the index of the row's prefix. */
void            netsnmp_mirror_add_prefix_index(netsnmp_mirror_index *index,
                                                const netsnmp_mirror_address_row *row);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_ADDRESS_ROWS_H */
