/*
 * All of a namespace's bridges and bonds as one switch.
 *
 * The kernel numbers each bridge's ports from 1, so they get numbers of ours.  A
 * port list has a bit for every number up to its last, so a new port takes the
 * lowest that is free, and keeps it for as long as it is a port.
 */
#ifndef NETSNMP_MIRROR_SWITCH_PORTS_H
#define NETSNMP_MIRROR_SWITCH_PORTS_H

#include "read/switch_state.h"
#include "netlink-mirror/request/oid.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_MAX_PORT 65535
#define NETSNMP_MIRROR_PORT_SLOTS 4096

typedef struct netsnmp_mirror_port {
    uint8_t         key[4];     /* if_index */
    uint32_t        if_index, master;
    uint32_t        number;     /* 0 unless its master is a bridge or bond that is shown */
} netsnmp_mirror_port;

/* Hidden links are in none of these. */
typedef struct netsnmp_mirror_switch {
    netsnmp_mirror_follower follower;
    netsnmp_btree  *bridges, *bonds;    /* their indexes */
    /* Every link that has a master, of whatever kind. */
    netsnmp_btree  *ports;
    netsnmp_btree  *by_number, *by_master;      /* pairs of that and an if_index */
    /* The numbers that ports have given back, and the highest that any has had. */
    netsnmp_btree  *free_numbers;
    uint32_t        last_number;
    uint64_t        changed_at;
    /* Numbered ports by the remainder of their index.  A walk of the FDB meets them at random. */
    netsnmp_mirror_port slots[NETSNMP_MIRROR_PORT_SLOTS];
} netsnmp_mirror_switch;

extern const netsnmp_mirror_follower_type netsnmp_mirror_switch_type;

/* The link as a numbered port of this master, or NULL. */
const netsnmp_mirror_port *netsnmp_mirror_port_of(const netsnmp_mirror_switch *self,
                                                  uint32_t master, uint32_t if_index);

/* A PortList, which is no longer than its last port needs. */
typedef struct netsnmp_mirror_port_list {
    size_t          size;       /* start with 0 */
    uint8_t         bits[(NETSNMP_MIRROR_MAX_PORT + 7) / 8];
} netsnmp_mirror_port_list;

void            netsnmp_mirror_list_port(netsnmp_mirror_port_list *list,
                                         const netsnmp_mirror_port *port);
void            netsnmp_mirror_list_ports_of(netsnmp_mirror_port_list *list,
                                             const netsnmp_mirror_switch *self,
                                             uint32_t master);

/* The rest is for tables whose .rows is the switch. */

/*
 * For a table indexed by dot1dBasePort; the row is a netsnmp_mirror_port.  The
 * first also finds the ports of bonds.
 */
netsnmp_mirror_seek_number netsnmp_mirror_seek_port, netsnmp_mirror_seek_bridge_port;
/* For scalars, which exist while there is a bridge; the row is the first one's link. */
netsnmp_mirror_seek netsnmp_mirror_seek_first_bridge;

/* With NULL the query waits or has failed. */
const netsnmp_mirror_switch_state *netsnmp_mirror_switch_state_of(netsnmp_mirror_query *query);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SWITCH_PORTS_H */
