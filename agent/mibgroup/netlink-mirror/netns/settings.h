/* What snmpd.conf and stock's modules decide for every instance. */
#ifndef NETSNMP_MIRROR_SETTINGS_H
#define NETSNMP_MIRROR_SETTINGS_H

#include "../model/records.h"

/* What stock makes of a link, as IF-MIB numbers it. */
typedef struct netsnmp_mirror_link_traits {
    uint64_t        speed;      /* unless the driver tells */
    int             type;
    int             asks_driver;
    int             overridden; /* speed and type are from an `interface' line */
} netsnmp_mirror_link_traits;

/* The features of netlinkDetail. */
enum {
    NETSNMP_MIRROR_DETAIL_ALIAS = 1 << 0,
    NETSNMP_MIRROR_DETAIL_OPER_STATUS = 1 << 1,
    NETSNMP_MIRROR_DETAIL_TYPE = 1 << 2,
    NETSNMP_MIRROR_DETAIL_CONNECTOR = 1 << 3,
    NETSNMP_MIRROR_DETAIL_PROMISCUITY = 1 << 4,
    NETSNMP_MIRROR_DETAIL_SPEED = 1 << 5,
    NETSNMP_MIRROR_DETAIL_STACK = 1 << 6,
    NETSNMP_MIRROR_DETAIL_DELETIONS = 1 << 7,
    NETSNMP_MIRROR_DETAIL_ADDRESSES = 1 << 8,
    NETSNMP_MIRROR_DETAIL_NEIGHBOURS = 1 << 9,
    NETSNMP_MIRROR_DETAIL_ROUTERS = 1 << 10,
    NETSNMP_MIRROR_DETAIL_ROUTES = 1 << 11,
    /* What `full' has always meant: all of the above, and no later feature. */
    NETSNMP_MIRROR_DETAIL_FULL = (1 << 12) - 1,
    /* Only together with ROUTES, whose indexes tell the tables apart. */
    NETSNMP_MIRROR_DETAIL_ALL_TABLES = 1 << 12,
    NETSNMP_MIRROR_DETAIL_MEMORY = 1 << 13,
    NETSNMP_MIRROR_DETAIL_FILE_SYSTEMS = 1 << 14
};

/* The features that this version's stock has too. */
#ifdef NETSNMP_MIRROR_STOCK_READS_ALIAS
#define NETSNMP_MIRROR_STOCK_DETAIL NETSNMP_MIRROR_DETAIL_ALIAS
#else
#define NETSNMP_MIRROR_STOCK_DETAIL 0
#endif

#define NETSNMP_MIRROR_SHOWS(settings, feature) \
    ((((settings)->detail | NETSNMP_MIRROR_STOCK_DETAIL) & NETSNMP_MIRROR_DETAIL_##feature) != 0)

/* The bits of a link's `hidden'. */
enum {
    NETSNMP_MIRROR_FILTERED = 1,        /* by stock's filters, from some tables */
    NETSNMP_MIRROR_EXCLUDED = 2 /* by netlinkExclude, from all */
};

struct netsnmp_mirror_if_row;
struct netsnmp_mirror_netns;

typedef struct netsnmp_mirror_settings {
    int             enabled;    /* netlinkMirror, as it was at start-up */
    int             routes_always;      /* netlinkRoutes */
    unsigned        detail;     /* netlinkDetail */
    int             excludes_links;     /* there is a netlinkExclude line */
    /* A 32-bit kernel, on which some drivers' counters wrap at 2^32. */
    int             narrow_counters;

    /* Stock's settings for ifTable, which stay in its module. */
    int            *fadeout;
    const int      *replace_old;
    int             fadeout_configured; /* there has been an interface_fadeout line */

    /* Whether include_ifmib_iface_prefix takes a name; and a link's `hidden'. */
    int             (*includes)(const char *name);
    int             (*hides)(const netsnmp_mirror_link *link);
    void            (*get_traits)(const netsnmp_mirror_link *link,
                                  netsnmp_mirror_link_traits *traits);
    /* An allocated ifDescr, or NULL where it is the link's name. */
    char           *(*describe)(const netsnmp_mirror_link *link);
    /* NULL where link traps are sent as stock sends them. */
    void            (*queue_link_trap)(struct netsnmp_mirror_netns *netns,
                                       const struct netsnmp_mirror_if_row *row, int oper_status);
} netsnmp_mirror_settings;

#endif                          /* NETSNMP_MIRROR_SETTINGS_H */
