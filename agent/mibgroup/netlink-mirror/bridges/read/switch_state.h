/*
 * The spanning tree, the VLANs and LACP.  The kernel changes much of them with no
 * event, so they are read whole when a request needs them.
 */
#ifndef NETSNMP_MIRROR_SWITCH_STATE_H
#define NETSNMP_MIRROR_SWITCH_STATE_H

#include "netlink-mirror/model/records.h"
#include "netlink-mirror/base/reader.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_MAX_VLAN 4094

typedef struct netsnmp_mirror_bridge {
    uint8_t         key[4];     /* if_index */
    uint8_t         root[8];
    uint32_t        root_cost;
    uint32_t        root_link;  /* 0 if this bridge is the root */
    uint32_t        max_age, hello_time, forward_delay, ageing_time;    /* 1/100 s */
    uint16_t        priority;
    uint16_t        root_port;  /* as the kernel numbers it */
    uint8_t         runs_stp;   /* in the kernel, not in a daemon */
    uint8_t         filters_vlans;
} netsnmp_mirror_bridge;

typedef struct netsnmp_mirror_bridge_port {
    uint8_t         key[4];     /* if_index */
    uint8_t         designated_root[8], designated_bridge[8];
    uint32_t        bridge;
    uint32_t        cost, designated_cost;
    uint16_t        number;     /* the kernel's, within its bridge */
    uint16_t        priority;
    uint16_t        designated_port;
    uint16_t        pvid;       /* 0 if it drops untagged frames */
    uint8_t         state;      /* BR_STATE_* */
    uint8_t         vlans_read;
} netsnmp_mirror_bridge_port;

typedef struct netsnmp_mirror_bond {
    uint8_t         key[4];     /* if_index */
    uint8_t         runs_lacp;
    /* The kernel tells these only to a process with CAP_NET_ADMIN. */
    uint8_t         has_system;
    uint8_t         system[6];
    uint16_t        system_priority;
    /* The active aggregator; 0 if there is none. */
    uint16_t        aggregator;
    uint16_t        actor_key, partner_key;
    uint8_t         partner[6];
} netsnmp_mirror_bond;

typedef struct netsnmp_mirror_bond_port {
    uint8_t         key[4];     /* if_index */
    uint16_t        aggregator;
    uint8_t         active;     /* up, and no backup */
    uint8_t         has_lacp_state;
    uint8_t         actor_state, partner_state; /* as in an LACPDU */
} netsnmp_mirror_bond_port;

/* Consecutive VLANs of one port, or of the bridge itself. */
typedef struct netsnmp_mirror_vlan_range {
    uint8_t         bridge[4];  /* the key runs from here... */
    uint8_t         link[4];
    uint8_t         last[4];    /* ...to here */
    uint16_t        first;
    uint8_t         untagged;
} netsnmp_mirror_vlan_range;

typedef struct netsnmp_mirror_bridge_vlan {
    uint8_t         vlan[4];
    uint8_t         bridge[4];
} netsnmp_mirror_bridge_vlan;

/* A tree of each record above.  Only bridges that filter have VLANs. */
typedef struct netsnmp_mirror_switch_state {
    netsnmp_btree  *bridges, *bridge_ports, *bonds, *bond_ports, *vlan_ranges, *vlans;
    uint64_t        read_at;    /* tells one reading from another */
} netsnmp_mirror_switch_state;

extern const netsnmp_mirror_reader netsnmp_mirror_switch_reader;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SWITCH_STATE_H */
