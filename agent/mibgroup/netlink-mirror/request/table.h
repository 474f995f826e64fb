/* A table is a seek and a column switch; this turns one into answers. */
#ifndef NETSNMP_MIRROR_TABLE_H
#define NETSNMP_MIRROR_TABLE_H

#include "oid.h"
#include "values.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_COLUMN(column) ((uint64_t) 1 << (column))
#define NETSNMP_MIRROR_COLUMNS(first, last) \
    (((uint64_t) 2 << (last)) - NETSNMP_MIRROR_COLUMN(first))
/* In a table's initialiser: its entry, from the sub-identifiers. */
#define NETSNMP_MIRROR_ENTRY(...) .entry = (const oid[]) { __VA_ARGS__ }, \
    .entry_length = sizeof((const oid[]) { __VA_ARGS__ }) / sizeof(oid)

typedef struct netsnmp_mirror_table {
    /* The name under which stock registers it. */
    const char     *name;
    /* A scalar is a column of its group, in a row with index 0. */
    const oid      *entry;
    size_t          entry_length;
    uint64_t        columns;
    /*
     * Added to each of those.  UCD-SNMP-MIB's columns from 100 on, which stock
     * registers one by one, make a second table.
     */
    oid             column_base;
    /* The stores that it reads: a set of NETSNMP_MIRROR_BIT(). */
    unsigned        needs;
    /* The follower that keeps its rows, to be found in query->rows; or NULL. */
    const netsnmp_mirror_follower_type *rows;

    netsnmp_mirror_seek *seek;
    netsnmp_mirror_seek_number *seek_number;    /* in place of that */
    /* Returns 0, an SNMP_ERR_ value, or SNMP_NOSUCHINSTANCE for a hole. */
    int             (*get_column)(netsnmp_mirror_query *query, const void *row,
                                  oid column, netsnmp_variable_list *var);
    /* The columns that no row ever has, and those that none has just now.  Walks skip them. */
    uint64_t        holes;
    uint64_t        (*empty_columns)(netsnmp_mirror_query *query);
} netsnmp_mirror_table;

/* The table's columns that lie in a registration. */
uint64_t        netsnmp_mirror_columns_of(const netsnmp_mirror_table *table,
                                          const netsnmp_handler_registration *reginfo);

/* The row that a varbind names exactly, or NULL.  Sets *index. */
const void     *netsnmp_mirror_row_named(netsnmp_mirror_query *query,
                                         const netsnmp_mirror_table *table,
                                         const netsnmp_variable_list *var,
                                         netsnmp_mirror_index *index);

/* Answers a GET or GETNEXT, unless that leaves the query waiting. */
void            netsnmp_mirror_answer(netsnmp_mirror_query *query,
                                      const netsnmp_mirror_table *table,
                                      const netsnmp_handler_registration *reginfo,
                                      netsnmp_agent_request_info *reqinfo,
                                      netsnmp_request_info *request);

/* A read-only registration, yet to be made, for one of its columns or all; or NULL. */
netsnmp_handler_registration *netsnmp_mirror_registration(const netsnmp_mirror_table *table,
                                                          uint64_t columns,
                                                          Netsnmp_Node_Handler *handler);
/* Registers a read-only table that stock does not have; NULL on failure. */
netsnmp_handler_registration *netsnmp_mirror_register(const netsnmp_mirror_table *table,
                                                      Netsnmp_Node_Handler *handler,
                                                      void *context);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_TABLE_H */
