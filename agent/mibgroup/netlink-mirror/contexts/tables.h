/* The tables of the default context that list the others.  They run on the directory's instance. */
#ifndef NETSNMP_MIRROR_CONTEXT_TABLES_H
#define NETSNMP_MIRROR_CONTEXT_TABLES_H

#include "netlink-mirror/request/table.h"
#include "directory.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_CONTEXT_ENTRY 1, 3, 6, 1, 4, 1, 8072, 9999, 1161, 20, 1, 1

extern const netsnmp_mirror_table
    netsnmp_mirror_context_table, netsnmp_mirror_veth_peer_table,
    netsnmp_mirror_vacm_context_table;

/* The netsnmp_mirror_served's choose for the tables that list contexts. */
int             netsnmp_mirror_note_reader(netsnmp_mirror_query *query, const netsnmp_pdu *pdu);
/* Gives a netsnmp_mirror_context that the reader may open, from a list that is up to date. */
netsnmp_mirror_seek netsnmp_mirror_seek_context;
/* Gives a netsnmp_mirror_veth_peer. */
netsnmp_mirror_seek_number netsnmp_mirror_seek_peer;
/* The context that has the other end, if the reader may open one; or NULL. */
const netsnmp_mirror_context *netsnmp_mirror_context_of_peer(netsnmp_mirror_query *query,
                                                             const netsnmp_mirror_veth_peer *peer);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CONTEXT_TABLES_H */
