/*
 * The rows of ifTable and ifXTable.  They stay stock's own structures, since
 * SETs, the persistent store and Interface_Scan_Next() work on those, and are
 * fed one change at a time.
 */
#ifndef NETSNMP_MIRROR_IF_ROWS_H
#define NETSNMP_MIRROR_IF_ROWS_H

#include <net-snmp/library/btree.h>

#include "../kernel/records.h"

struct ifTable_rowreq_ctx_s;

/* Valid until a row is next added or removed.  Times: netsnmp_mirror_now(). */
typedef struct netsnmp_mirror_if_row {
    uint8_t         key[4];     /* the ifIndex */
    unsigned        carrier_changes:16; /* as last accounted for */
    unsigned        lent:14;    /* to SETs, which may span the main loop */
    unsigned        has_counters:1;     /* taken at counters_at */
    unsigned        asks_speed:1;       /* of the driver, when it is read */
    struct ifTable_rowreq_ctx_s *stock;
    const netsnmp_mirror_link *link;    /* NULL while the row fades out */
    uint64_t        changed_at; /* the link's last event, or its removal */
    /* Seconds.  The last status that stood for a reload of stock's, and since. */
    uint32_t        lasting_since, status_since;
    uint8_t         lasting_status;
    uint64_t        counters_at;        /* none taken earlier will do */
} netsnmp_mirror_if_row;

/* The first row with this ifIndex or a higher one.  cursor may be NULL. */
netsnmp_mirror_if_row *netsnmp_mirror_if_row_from(uint32_t if_index,
                                                  netsnmp_btree_cursor *cursor);
netsnmp_mirror_if_row *netsnmp_mirror_if_row_at(uint32_t if_index);
size_t          netsnmp_mirror_if_row_count(void);

/* Stock's settings, which stay in ifTable's module. */
typedef struct netsnmp_mirror_if_settings {
    const int      *fadeout;
    const int      *fadeout_configured;
    const int      *replace_old;
} netsnmp_mirror_if_settings;

/* Returns -1 when out of memory. */
int             netsnmp_mirror_if_rows_setup(const netsnmp_mirror_if_settings *settings);
/* Forgets every row, after passing stock's part to release. */
void            netsnmp_mirror_if_rows_clear(void (*release)(void *, void *),
                                             void *context);
/* Takes a row back from a SET and makes it show the kernel's state again. */
void            netsnmp_mirror_if_row_reclaim(uint32_t if_index);

/* RFC 2863 ties linkDown and linkUp to entering and leaving these. */
#define NETSNMP_MIRROR_IS_DOWN(oper_status) \
    ((oper_status) == IFOPERSTATUS_DOWN || \
     (oper_status) == IFOPERSTATUS_LOWERLAYERDOWN || \
     (oper_status) == IFOPERSTATUS_NOTPRESENT)

/*
 * Hears that a row's ifOperStatus has entered or left down, and replaces
 * ifTable's own trap sender unless it returns 0.  A new row was down.
 */
typedef int     netsnmp_mirror_status_fn(const netsnmp_mirror_if_row *row,
                                         int oper_status);
extern netsnmp_mirror_status_fn *netsnmp_mirror_status_listener;

/* Sends linkUp or linkDown, with ifTable's own sender. */
void            netsnmp_mirror_send_link_trap(uint32_t if_index,
                                              int admin_status, int oper_status);

#endif                          /* NETSNMP_MIRROR_IF_ROWS_H */
