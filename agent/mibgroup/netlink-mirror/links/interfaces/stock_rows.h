/*
 * Stock's rows of ifTable and ifXTable.  They are made from the instance's rows
 * when a SET, the persistent file or another module looks for them.
 */
#ifndef NETSNMP_MIRROR_STOCK_INTERFACES_H
#define NETSNMP_MIRROR_STOCK_INTERFACES_H

#include "netlink-mirror/index/if_rows.h"
#include "netlink-mirror/request/front.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_stock_rows {
    netsnmp_mirror_follower follower;
    netsnmp_mirror_interfaces *interfaces;
    netsnmp_btree  *made;
    unsigned        sets;       /* that are under way */
    int             kept;       /* another module may hold pointers to them */
    int             saving;     /* the persistent file is being written */
    int             restoring;  /* or read */
    netsnmp_mirror_timer sweep_timer;
    struct netsnmp_mirror_saved *saved; /* NULL where stock's code saves the rows */
    const struct netsnmp_mirror_saver *saver;   /* goes with it */
} netsnmp_mirror_stock_rows;

typedef struct netsnmp_mirror_saver {
    /* The row is about to go. */
    void            (*hold)(struct netsnmp_mirror_saved *saved, const netsnmp_mirror_if_row *row);
    /* The persistent file has been read, or is being written. */
    void            (*restore)(struct netsnmp_mirror_saved *saved);
    void            (*write)(netsnmp_mirror_stock_rows *rows);
} netsnmp_mirror_saver;

extern const netsnmp_mirror_stock_module netsnmp_mirror_stock_interfaces;

/* NULL if this agent has no ifTable. */
netsnmp_mirror_stock_rows *netsnmp_mirror_stock_rows_of(const netsnmp_mirror_netns *netns);

/* Takes over ifTable's cache, and returns the container to use, or NULL. */
netsnmp_container *netsnmp_mirror_take_interfaces(netsnmp_mirror_netns *netns,
                                                  netsnmp_cache *cache);
/* Takes back what was lent, and frees what nobody holds. */
void            netsnmp_mirror_sweep_stock_rows(void *follower);

/* For container.c.  NULL if there is no such row, or no memory for it. */
void           *netsnmp_mirror_stock_row(netsnmp_mirror_stock_rows *self,
                                         const netsnmp_mirror_if_row *row);
/* Whether a SET has the row, or has left a value in it. */
int             netsnmp_mirror_stock_row_was_set(const netsnmp_mirror_stock_rows *self,
                                                 const netsnmp_mirror_if_row *row);
void            netsnmp_mirror_stock_rows_free(netsnmp_mirror_stock_rows *self);

/* container.c.  Rows can be found and visited, but not inserted or removed. */
netsnmp_container *netsnmp_mirror_if_container_new(netsnmp_mirror_stock_rows *rows);

/* Sends linkUp or linkDown, with ifTable's own sender. */
void            netsnmp_mirror_send_link_trap(uint32_t if_index, int admin_status,
                                              int oper_status);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_STOCK_INTERFACES_H */
