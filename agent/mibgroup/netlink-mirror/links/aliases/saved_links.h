/*
 * What was SET in ifXTable, while it has no row to live in: its link has yet to
 * come, is hidden, or has gone.  Indexes change at a reboot, so a link is known by
 * its name and kind, and hardware, whose names can change too, by its address.
 */
#ifndef NETSNMP_MIRROR_IF_SAVED_H
#define NETSNMP_MIRROR_IF_SAVED_H

#include "netlink-mirror/index/if_rows.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_set_values {
    char            alias[64];
    uint8_t         alias_length;
    uint8_t         trap_enable;
} netsnmp_mirror_set_values;
#define netsnmp_mirror_is_set(values) ((values)->alias_length || (values)->trap_enable)

/* Texts are padded with zeros. */
typedef struct netsnmp_mirror_identity {
    uint8_t         address[6]; /* the key runs from here; zero unless it is hardware... */
    char            kind[NETSNMP_MIRROR_NAME_SIZE];
    char            name[NETSNMP_MIRROR_NAME_SIZE];     /* ...to here */
    uint8_t         own_address;        /* that alone identifies the link */
} netsnmp_mirror_identity;

typedef struct netsnmp_mirror_saved_link {
    netsnmp_mirror_identity identity;
    netsnmp_mirror_set_values values;
    int64_t         absent_since;       /* seconds since 1970, or 0 */
} netsnmp_mirror_saved_link;

typedef struct netsnmp_mirror_saved {
    netsnmp_mirror_follower follower;
    netsnmp_mirror_limiter limiter;
    netsnmp_mirror_interfaces *interfaces;
    netsnmp_btree  *absent;     /* values by identity */
    netsnmp_btree  *held;       /* values by the index of a link that has no row */
    netsnmp_btree  *hardware;   /* addresses, each with an index */
    int             restored;   /* the configuration has been read once */
} netsnmp_mirror_saved;

extern const netsnmp_mirror_follower_type netsnmp_mirror_saved_links;

/* These two take a line of the persistent file, and return -1 when out of memory. */
int             netsnmp_mirror_saved_expect(netsnmp_mirror_saved *self,
                                            const netsnmp_mirror_saved_link *link);
/* For a line that has only an index.  Without such a link it does nothing. */
int             netsnmp_mirror_saved_put(netsnmp_mirror_saved *self, uint32_t if_index,
                                         const netsnmp_mirror_set_values *values);
/* Once the configuration has been read: gives the links their values. */
void            netsnmp_mirror_saved_restore(netsnmp_mirror_saved *self);

/* The row is about to be removed. */
void            netsnmp_mirror_saved_hold(netsnmp_mirror_saved *self,
                                          const netsnmp_mirror_if_row *row);

/* A link's values, in its row or held for it. */
void            netsnmp_mirror_saved_get(const netsnmp_mirror_saved *self, uint32_t if_index,
                                         netsnmp_mirror_set_values *values);
void            netsnmp_mirror_identify(const netsnmp_mirror_saved *self,
                                        const netsnmp_mirror_link *link,
                                        netsnmp_mirror_identity *identity);

/* Visits the links that have values and no row, less those absent for too long. */
void            netsnmp_mirror_saved_each(netsnmp_mirror_saved *self,
                                          void (*visit)(void *context,
                                                        const netsnmp_mirror_saved_link *link),
                                          void *context);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_IF_SAVED_H */
