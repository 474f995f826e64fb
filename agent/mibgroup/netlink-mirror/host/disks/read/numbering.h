/*
 * Gives each name a number that it keeps while others come and go.  A name that
 * returns within an hour gets its number back, or at any time where indexes last.
 * Start with it zeroed, but for its series.
 */
#ifndef NETSNMP_MIRROR_NUMBERING_H
#define NETSNMP_MIRROR_NUMBERING_H

#include "netlink-mirror/base/array.h"
#include "netlink-mirror/base/stable.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_DISK_NAME_SIZE 144

/* The start of a record. */
typedef struct netsnmp_mirror_numbered {
    uint32_t        number;
    int             is_new;     /* its number may have been another's */
    char            name[NETSNMP_MIRROR_DISK_NAME_SIZE];
} netsnmp_mirror_numbered;

typedef struct netsnmp_mirror_numbering {
    netsnmp_mirror_array known; /* by name */
    enum netsnmp_mirror_series series;
} netsnmp_mirror_numbering;

/*
 * Numbers the records, which are all that exist now.  New names get the lowest free
 * numbers from 0 on, in the records' order.  Returns 0 or -ENOMEM.
 */
int             netsnmp_mirror_number(netsnmp_mirror_numbering *numbering,
                                      netsnmp_mirror_array *records, size_t size);
void            netsnmp_mirror_numbering_clear(netsnmp_mirror_numbering *numbering);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_NUMBERING_H */
