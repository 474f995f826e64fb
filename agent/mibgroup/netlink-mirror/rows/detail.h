/* Where an optional module may tell more than stock's tables do. */
#ifndef NETSNMP_MIRROR_DETAIL_H
#define NETSNMP_MIRROR_DETAIL_H

#include <net-snmp/data_access/interface.h>

#include "../kernel/records.h"

struct netsnmp_mirror_route_row;

typedef struct netsnmp_mirror_detail {
    /* Corrects an entry that holds stock's values, before any override. */
    void            (*refine_interface)(netsnmp_interface_entry *entry,
                                        const netsnmp_mirror_link *link);
    /* The kernel's alias, for a link that was SET none. */
    const char     *(*alias)(const netsnmp_mirror_link *link);
    int             (*promiscuous)(const netsnmp_mirror_link *link);
    /* An IpAddressStatusTC. */
    int             (*address_status)(const netsnmp_mirror_address *address);
    /* Completes a row from its path and hop; 0 if it is not to be shown. */
    int             (*describe_route)(struct netsnmp_mirror_route_row *row);
} netsnmp_mirror_detail;

/*
 * NULL for stock's view.  Otherwise the tables also show every hop of the
 * main table's routes, zoned addresses, and any link's speed, and deleted
 * links leave at once by default.  It may change while the configuration is
 * read, before the refresh.
 */
extern const netsnmp_mirror_detail *netsnmp_mirror_full_detail;

#endif                          /* NETSNMP_MIRROR_DETAIL_H */
