/*
 * What the kernel says about links, addresses, routes and neighbours, as
 * plain records.  They cross from workers to the main thread, so they hold no
 * pointer and nothing of Net-SNMP's.
 *
 * A link, address or neighbour has three parts: a big-endian key, the facts
 * that the parser fills in, and from `stamps' on what the main thread adds.
 */
#ifndef NETSNMP_MIRROR_RECORDS_H
#define NETSNMP_MIRROR_RECORDS_H

#include <net-snmp/net-snmp-config.h>

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <net-snmp/library/btree.h>

#include "../base/clock.h"

#pragma GCC visibility push(hidden)

enum netsnmp_mirror_store {
    NETSNMP_MIRROR_LINKS,
    NETSNMP_MIRROR_ADDRESSES,
    NETSNMP_MIRROR_ROUTES,
    NETSNMP_MIRROR_NEIGHBOURS,
    NETSNMP_MIRROR_FDB,         /* only with netlinkBridges */
    NETSNMP_MIRROR_STORES
};
#define NETSNMP_MIRROR_BIT(store) (1U << (store))

/* Families are numbered as InetAddressType, so keys sort as indexes do. */
#define NETSNMP_MIRROR_IPV4 1
#define NETSNMP_MIRROR_IPV6 2
#define NETSNMP_MIRROR_ADDRESS_SIZE(family) \
    ((family) == NETSNMP_MIRROR_IPV4 ? 4U : 16U)

#define NETSNMP_MIRROR_NAME_SIZE 16

/* In sysUpTime; 0 for what the first load found. */
typedef struct netsnmp_mirror_stamps {
    uint32_t        created;
    uint32_t        changed;
} netsnmp_mirror_stamps;

/* The columns of /proc/net/dev that IF-MIB shows. */
typedef struct netsnmp_mirror_counters {
    uint64_t        in_octets, in_packets, in_multicasts;
    uint64_t        out_octets, out_packets;
    /* No table has these any wider. */
    uint32_t        in_errors, in_discards;
    uint32_t        out_errors, out_discards, collisions;
} netsnmp_mirror_counters;

typedef struct netsnmp_mirror_link {
    uint8_t         key[4];     /* if_index */
    uint32_t        if_index;
    uint32_t        kernel_index;       /* the same, unless indexes last: see base/stable.h */
    uint32_t        flags;      /* IFF_* */
    uint32_t        mtu;
    uint32_t        master;     /* the link that this is a port of, or 0 */
    uint32_t        parent;     /* IFLA_LINK in this namespace, or 0 */
    uint32_t        carrier_changes;
    uint16_t        hardware_type;      /* ARPHRD_* */
    uint8_t         oper_state; /* IF_OPER_* */
    uint8_t         promiscuous;        /* for any reason, sniffers too */
    uint8_t         has_device; /* a driver's device stands behind it */
    uint8_t         hardware_address[6];        /* as SIOCGIFHWADDR has it */
    char            name[NETSNMP_MIRROR_NAME_SIZE];
    char            kind[NETSNMP_MIRROR_NAME_SIZE];     /* "veth", or "" */
    char            alias[65];  /* as much as ifAlias can hold */
#ifdef NETSNMP_MIRROR_STOCK_DUMPS_LINKS
    uint8_t         whole_address[32], whole_address_length;    /* IFLA_ADDRESS, unless all 0 */
#endif

    netsnmp_mirror_stamps stamps;
    uint8_t         hidden;     /* left out by prefix or by max_num_ifaces */
} netsnmp_mirror_link;

typedef struct netsnmp_mirror_address {
    uint8_t         link_key[4];        /* the key runs from here... */
    uint8_t         family;
    uint8_t         local[16];
    uint8_t         prefix_length;
    uint8_t         peer[4];    /* ...to here; IPv4 only */
    uint8_t         scope;      /* RT_SCOPE_* */
    uint8_t         has_broadcast;
    uint8_t         broadcast[4];
    uint32_t        if_index;
    uint32_t        flags;      /* IFA_F_* */
    uint32_t        kernel_created, kernel_updated;     /* 1/100 s */
    char            label[NETSNMP_MIRROR_NAME_SIZE];
    /* These differ from one reading to the next without being a change. */
    uint32_t        read_at;    /* monotonic seconds */
    uint32_t        preferred_lifetime, valid_lifetime; /* at read_at */

    netsnmp_mirror_stamps stamps;
    uint32_t        rank;       /* its place among its link's; or in a dump */
} netsnmp_mirror_address;
#define NETSNMP_MIRROR_FOREVER 0xffffffffU

/* FAILED entries, and NOARP ones not externally learned, are not kept. */
typedef struct netsnmp_mirror_neighbour {
    uint8_t         link_key[4];        /* the key runs from here... */
    uint8_t         family;
    uint8_t         address[16];        /* ...to here */
    uint8_t         flags;      /* NTF_* */
    uint16_t        state;      /* NUD_* */
    uint32_t        if_index;
    uint8_t         hardware_length;
    uint8_t         hardware_address[32];

    netsnmp_mirror_stamps stamps;
} netsnmp_mirror_neighbour;

enum netsnmp_mirror_fdb_origin {
    NETSNMP_MIRROR_LEARNED,
    NETSNMP_MIRROR_STATIC,
    NETSNMP_MIRROR_LOCAL        /* the kernel's "permanent": frames end here */
};

/* Q-BRIDGE-MIB leaves the VLAN indexes from here on to the agent. */
#define NETSNMP_MIRROR_LOCAL_VLANS 4096U

/*
 * A unicast address in a bridge's forwarding database.  Its database is its
 * VLAN, or without one NETSNMP_MIRROR_LOCAL_VLANS plus the bridge's index.
 */
typedef struct netsnmp_mirror_fdb_entry {
    uint8_t         database[4];        /* the key runs from here... */
    uint8_t         address[6];
    uint8_t         bridge[4];  /* ...to here */
    uint16_t        origin;
    uint32_t        if_index;   /* a port, or the bridge itself */
} netsnmp_mirror_fdb_entry;

typedef struct netsnmp_mirror_hop {
    uint32_t        if_index;
    uint32_t        member;     /* in a nexthop group: the member's id */
    uint32_t        distinction;        /* digest of encapsulation and such */
    uint32_t        gateway_family;     /* 0 when there is no gateway */
    uint8_t         gateway[16];
} netsnmp_mirror_hop;

/*
 * All of a route but its destination; hop_count hops follow in memory.  A
 * route on a nexthop object has no hops of its own.  The object itself is a
 * path too, with is_nexthop set.
 */
typedef struct netsnmp_mirror_path {
    uint32_t        table;
    uint32_t        metric;
    uint32_t        nexthop_id;
    uint32_t        preferred_source;   /* IPv4 only */
    uint32_t        distinction;        /* digest of RTA_METRICS */
    uint16_t        hop_count;
    uint8_t         is_nexthop;
    uint8_t         family;
    uint8_t         type;       /* RTN_* */
    uint8_t         protocol;   /* RTPROT_* */
    uint8_t         scope;
    uint8_t         tos;
    uint8_t         expires;    /* kept for default routes only */
    uint8_t         source_length;      /* IPv6 "from" */
    uint8_t         source[18];
} netsnmp_mirror_path;
#define NETSNMP_MIRROR_HOPS(path) ((const netsnmp_mirror_hop *) ((path) + 1))
#define NETSNMP_MIRROR_PATH_SIZE(path) \
    (sizeof(netsnmp_mirror_path) + \
     (path)->hop_count * sizeof(netsnmp_mirror_hop))
#define NETSNMP_MIRROR_MAX_HOPS 1024

typedef struct netsnmp_mirror_route {
    uint8_t         destination[16];
    uint32_t        prefix_length;
    netsnmp_mirror_path path;
} netsnmp_mirror_route;

typedef struct netsnmp_mirror_link_news {
    netsnmp_mirror_link link;
    int             has_counters;
    netsnmp_mirror_counters counters;
} netsnmp_mirror_link_news;

enum netsnmp_mirror_event_type {
    NETSNMP_MIRROR_LINK_EVENT,          /* netsnmp_mirror_link_news */
    NETSNMP_MIRROR_ADDRESS_EVENT,       /* netsnmp_mirror_address */
    NETSNMP_MIRROR_NEIGHBOUR_EVENT,     /* netsnmp_mirror_neighbour */
    NETSNMP_MIRROR_FDB_EVENT,           /* netsnmp_mirror_fdb_entry */
    NETSNMP_MIRROR_ROUTE_EVENT,         /* netsnmp_mirror_route */
    NETSNMP_MIRROR_NEXTHOP_EVENT        /* netsnmp_mirror_route */
};

#define NETSNMP_MIRROR_REMOVED  0x01
/* Where a route stands among those with its prefix, table and metric. */
#define NETSNMP_MIRROR_REPLACES 0x02
#define NETSNMP_MIRROR_PREPENDS 0x04
#define NETSNMP_MIRROR_ALONE    0x08
#define NETSNMP_MIRROR_DUMPED   0x10
/* The route has more than NETSNMP_MIRROR_MAX_HOPS. */
#define NETSNMP_MIRROR_HOPS_LOST 0x20

/* The record follows in memory. */
typedef struct netsnmp_mirror_event {
    uint32_t        size;       /* of both, a multiple of 8 */
    uint8_t         type;
    uint8_t         store;
    uint16_t        flags;
} netsnmp_mirror_event;
#define NETSNMP_MIRROR_RECORD(event) ((const void *) ((event) + 1))

static inline uint8_t *
netsnmp_mirror_put32(uint8_t *key, uint32_t value)
{
    key[0] = (uint8_t) (value >> 24);
    key[1] = (uint8_t) (value >> 16);
    key[2] = (uint8_t) (value >> 8);
    key[3] = (uint8_t) value;
    return key;
}

/* Such a key, which lasts as long as the block. */
#define NETSNMP_MIRROR_KEY32(value) netsnmp_mirror_put32((uint8_t[4]) { 0 }, value)

static inline uint32_t
netsnmp_mirror_get32(const uint8_t *key)
{
    return (uint32_t) key[0] << 24 | (uint32_t) key[1] << 16 |
        (uint32_t) key[2] << 8 | key[3];
}

/* In a tree whose keys are one such number: its record, or NULL. */
#define netsnmp_mirror_record_of(tree, number) netsnmp_btree_find(tree, NETSNMP_MIRROR_KEY32(number))

/* The first number there that is at least this one; 0 if there is none. */
static inline uint32_t
netsnmp_mirror_number_from(const netsnmp_btree *tree, uint32_t least)
{
    const uint8_t  *key = netsnmp_btree_seek(tree, NETSNMP_MIRROR_KEY32(least), NULL);

    return key ? netsnmp_mirror_get32(key) : 0;
}

/* A key of two numbers. */
#define NETSNMP_MIRROR_PAIR_SIZE 8
#define NETSNMP_MIRROR_PAIR(first, second) \
    (&(uint64_t) { htobe64((uint64_t) (first) << 32 | (second)) })

/* In a tree of such keys: the least partner of first that is above after, or 0. */
static inline uint32_t
netsnmp_mirror_next_partner(const netsnmp_btree *tree, uint32_t first, uint32_t after)
{
    const uint8_t  *pair = netsnmp_btree_seek(tree, NETSNMP_MIRROR_PAIR(first, after + 1), NULL);

    return pair && netsnmp_mirror_get32(pair) == first ? netsnmp_mirror_get32(pair + 4) : 0;
}

/* Of an array, such as an address that is not set. */
#define NETSNMP_MIRROR_IS_ZERO(array) \
    (!memcmp(array, (const char[sizeof(array)]) { 0 }, sizeof(array)))

/* Where the parts of an object end.  A forwarding entry is all facts. */
typedef struct netsnmp_mirror_layout {
    size_t          key;
    size_t          compared;   /* a difference up to here is a change */
    size_t          facts;
    size_t          whole;
} netsnmp_mirror_layout;

const netsnmp_mirror_layout *netsnmp_mirror_layout_of(int store);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_RECORDS_H */
