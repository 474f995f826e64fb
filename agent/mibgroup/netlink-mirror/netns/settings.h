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

typedef struct netsnmp_mirror_settings {
    int             enabled;    /* netlinkMirror, as it was at start-up */
    int             routes_always;      /* netlinkRoutes */
    int             full_detail;        /* netlinkDetail */
    int             all_disks;  /* netlinkDisks */
    unsigned long   trap_rate;  /* netlinkLinkTraps: a second, or 0 */
    /* A 32-bit kernel, on which some drivers' counters wrap at 2^32. */
    int             narrow_counters;

    /* Stock's settings for ifTable, which stay in its module. */
    const int      *fadeout, *fadeout_configured, *replace_old;

    /* Whether include_ifmib_iface_prefix takes a name, and any filter hides a link. */
    int             (*includes)(const char *name);
    int             (*hides)(const netsnmp_mirror_link *link);
    void            (*get_traits)(const netsnmp_mirror_link *link,
                                  netsnmp_mirror_link_traits *traits);
    /* An allocated ifDescr, or NULL where it is the link's name. */
    char           *(*describe)(const netsnmp_mirror_link *link);

    /* NULL unless stock's module for file systems has been started. */
    const struct netsnmp_mirror_mount_settings *mounts;
} netsnmp_mirror_settings;

#endif                          /* NETSNMP_MIRROR_SETTINGS_H */
