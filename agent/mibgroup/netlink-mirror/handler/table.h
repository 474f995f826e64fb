/*
 * The one read handler of the mirror's tables.  A table is a seek and a column
 * switch; the handler stands in front of stock's helper chain, which costs
 * three times as much a value, and lets SETs through to it.
 */
#ifndef NETSNMP_MIRROR_TABLE_H
#define NETSNMP_MIRROR_TABLE_H

#include "../kernel/records.h"

/* What follows the column in an OID. */
typedef struct netsnmp_mirror_index {
    size_t          length;
    oid             id[MAX_OID_LEN + 1];
} netsnmp_mirror_index;

#define NETSNMP_MIRROR_COLUMN(column) ((uint64_t) 1 << (column))
#define NETSNMP_MIRROR_COLUMNS(first, last) \
    (((uint64_t) 2 << (last)) - NETSNMP_MIRROR_COLUMN(first))

typedef struct netsnmp_mirror_table {
    /* The name under which stock registers it. */
    const char     *name;
    /* A scalar is a column of its group, in a row with index 0. */
    const oid      *entry;
    size_t          entry_length;
    uint64_t        columns;
    /* Stores to load before reading: a set of NETSNMP_MIRROR_BIT(). */
    unsigned        needs;

    /*
     * The first row whose index is not before from, which may be partial,
     * too long or out of range; NULL if there is none.  Sets *found.  The row
     * need only be valid until the next seek.
     */
    const void     *(*seek)(const netsnmp_mirror_index *from,
                            netsnmp_mirror_index *found);
    /* Returns 0, an SNMP_ERR_ value, or SNMP_NOSUCHINSTANCE for a hole. */
    int             (*get_column)(const void *row, oid column,
                                  netsnmp_variable_list *var);

    /* The rest may be NULL. */

    /* The columns that no row has just now, so that walks skip them. */
    uint64_t        (*empty_columns)(void);
    /*
     * Stock's cache is switched off, unless keeps_cache is set.  Instead this
     * puts each existing row that a SET names into stock's container.
     */
    void            (*lend_row)(const void *row, netsnmp_container *container);
    /* Whether a SET of this existing row's column must fail with genErr. */
    int             (*refuses_set)(const void *row, oid column);
    /* Called when a SET that named the row is over, however it ended. */
    void            (*after_set)(const netsnmp_mirror_index *index);
    int             keeps_cache;
} netsnmp_mirror_table;

/*
 * Puts the table in front of stock's registrations for it, if and when the
 * mirror is active.  Call it where the stock module is initialised.  Links
 * and addresses that it needs are loaded at start-up.
 */
void            netsnmp_mirror_serve(const netsnmp_mirror_table *table);

/* Registers a read-only table that stock does not have; NULL on failure. */
netsnmp_handler_registration *netsnmp_mirror_register(const netsnmp_mirror_table *table);

/* Whether a SET is being passed to one of stock's modules. */
int             netsnmp_mirror_set_in_progress(void);

/* For front.c. */
uint64_t        netsnmp_mirror_columns_of(const netsnmp_mirror_table *table,
                                          const netsnmp_handler_registration *reginfo);
Netsnmp_Node_Handler netsnmp_mirror_read;     /* myvoid is the table */
const void     *netsnmp_mirror_row_named(const netsnmp_mirror_table *table,
                                         const netsnmp_variable_list *var,
                                         netsnmp_mirror_index *index);

#endif                          /* NETSNMP_MIRROR_TABLE_H */
