/* The rows of ifTable and ifXTable: each shown link, and those that fade out. */
#ifndef NETSNMP_MIRROR_IF_ROWS_H
#define NETSNMP_MIRROR_IF_ROWS_H

#include "../kernel/samples.h"
#include "../request/oid.h"

#pragma GCC visibility push(hidden)

/* IF-MIB's numbers, for ifAdminStatus and ifOperStatus. */
enum {
    NETSNMP_MIRROR_UP = 1,
    NETSNMP_MIRROR_DOWN,
    NETSNMP_MIRROR_TESTING,
    NETSNMP_MIRROR_DORMANT = 5,
    NETSNMP_MIRROR_NOT_PRESENT,
    NETSNMP_MIRROR_LOWER_LAYER_DOWN
};
/* RFC 2863 ties linkDown and linkUp to entering and leaving these. */
#define NETSNMP_MIRROR_IS_DOWN(status) \
    ((status) == NETSNMP_MIRROR_DOWN || (status) >= NETSNMP_MIRROR_NOT_PRESENT)

/* What few rows have. */
typedef struct netsnmp_mirror_if_extra {
    char           *description;        /* NULL where it is the name */
    char            alias[64];  /* as SET */
    uint8_t         alias_length;
    uint8_t         trap_enable;        /* as SET, or 0 */
#ifdef NETSNMP_MIRROR_STOCK_READS_ALIAS
    uint8_t         alias_is_unannounced;       /* a SET has written it to the kernel */
#endif
} netsnmp_mirror_if_extra;

/* Valid until a row is next added or removed. */
typedef struct netsnmp_mirror_if_row {
    uint8_t         key[4];     /* the ifIndex */
    uint16_t        carrier_changes;    /* as last accounted for */
    uint8_t         admin_status, oper_status;
    const netsnmp_mirror_link *link;    /* a copy, while the row fades out */
    netsnmp_mirror_if_extra *extra;     /* or NULL */
    uint64_t        changed_at; /* the link's last event, or its removal */
    uint64_t        counters_at;        /* none taken earlier will do */
    netsnmp_mirror_counters counters;
    uint32_t        megabits;   /* the driver's last word, once it fades out */
    uint32_t        last_change, discontinuity; /* sysUpTime */
    /* Seconds.  The last status that stood for a reload of stock's, and since. */
    uint32_t        lasting_since, status_since;
    uint8_t         lasting_status;
    uint8_t         has_counters;       /* taken at counters_at */
    uint8_t         fading;
} netsnmp_mirror_if_row;

/* Each gets the context. */
typedef struct netsnmp_mirror_if_listener {
    /* ifOperStatus has entered or left down.  A new row was down. */
    void            (*status_changed)(void *context, const netsnmp_mirror_if_row *row,
                                      int oper_status);
    void            (*row_removed)(void *context, uint32_t if_index);
    /* ifTableLastChange has moved. */
    void            (*table_changed)(u_long uptime);
} netsnmp_mirror_if_listener;

typedef struct netsnmp_mirror_interfaces {
    netsnmp_mirror_follower follower;
    netsnmp_btree  *rows;
    netsnmp_btree  *fading_by_time, *fading_by_name;
    netsnmp_mirror_timer fade_timer;
    size_t          faded;      /* since memory was last given back */
    int             built;
    int             any_trap_enable;
    const netsnmp_mirror_if_listener *listener; /* or NULL */
    void           *context;

    /* For if_values.c. */
    uint64_t        contended_until, counters_read_at;
    netsnmp_mirror_timer wraps_timer;
} netsnmp_mirror_interfaces;

extern const netsnmp_mirror_follower_type netsnmp_mirror_if_rows;

/* NULL if this agent has no ifTable; the next two accept that. */
#define netsnmp_mirror_interfaces_of(netns) ((netsnmp_mirror_interfaces *) \
    netsnmp_mirror_follower_of(netns, &netsnmp_mirror_if_rows, NULL))

/* The first row with this ifIndex or a higher one.  cursor may be NULL. */
netsnmp_mirror_if_row *netsnmp_mirror_if_row_from(const netsnmp_mirror_interfaces *self,
                                                  uint32_t if_index,
                                                  netsnmp_btree_cursor *cursor);
netsnmp_mirror_if_row *netsnmp_mirror_if_row_at(const netsnmp_mirror_interfaces *self,
                                                uint32_t if_index);
netsnmp_mirror_seek_number netsnmp_mirror_seek_if_row;

/* Keeps what was SET.  Returns -1 when out of memory. */
int             netsnmp_mirror_if_row_set(netsnmp_mirror_interfaces *self,
                                          netsnmp_mirror_if_row *row,
                                          const char *alias, size_t alias_length,
                                          int trap_enable);

#define netsnmp_mirror_if_description(row) ((row)->extra && (row)->extra->description ? \
    (row)->extra->description : (row)->link->name)
#define netsnmp_mirror_if_trap_enable(row) ((row)->extra ? (row)->extra->trap_enable : 0)

/* if_values.c: the values that change with no event. */

/* These may leave the query waiting. */
const netsnmp_mirror_counters *netsnmp_mirror_if_counters(netsnmp_mirror_query *query,
                                                          const netsnmp_mirror_if_row *row);
/* Bits a second.  Returns 0 if the kernel has yet to tell. */
int             netsnmp_mirror_if_speed(netsnmp_mirror_query *query,
                                        const netsnmp_mirror_if_row *row,
                                        uint64_t *speed);

/*
 * For the tables that stock reloads once a minute: the link's value, or failing that an older
 * one.  If there is none, sets what get_column should return: a hole if the link has gone, and
 * else an error, since a walk that skipped the row would look complete.
 */
const void     *netsnmp_mirror_link_sample(netsnmp_mirror_query *query,
                                           const netsnmp_mirror_source *source,
                                           const netsnmp_mirror_link *link, int *failure);
/* How old such a value may be: a second on a small host. */
uint64_t        netsnmp_mirror_link_sample_age(const netsnmp_mirror_query *query);

/* For if_rows.c: the wraps_timer's function, and what to do as a link changes or goes. */
void            netsnmp_mirror_look_for_wraps(void *follower);
void            netsnmp_mirror_if_values_contend(netsnmp_mirror_interfaces *self);
void            netsnmp_mirror_if_values_freeze(netsnmp_mirror_interfaces *self,
                                                netsnmp_mirror_if_row *row);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_IF_ROWS_H */
