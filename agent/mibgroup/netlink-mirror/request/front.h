/*
 * Every stock module stays registered, which keeps its symbols, its -I name and
 * its SET code.  The mirror's handler stands in front of it and answers reads.
 * For a SET it lends the module just the rows that are named.
 */
#ifndef NETSNMP_MIRROR_FRONT_H
#define NETSNMP_MIRROR_FRONT_H

#include "served.h"

#pragma GCC visibility push(hidden)

/* An existing row that a SET names. */
typedef struct netsnmp_mirror_loan {
    netsnmp_mirror_query *query;
    const netsnmp_mirror_table *table;
    const void     *row;
    netsnmp_mirror_index index;
    netsnmp_container *container;       /* stock's, unless it keeps its cache */
} netsnmp_mirror_loan;

/* The value of one of its integer columns. */
long            netsnmp_mirror_loan_value(const netsnmp_mirror_loan *loan, oid column);

/* What the stock module behind a table needs of us.  Each function may be NULL. */
typedef struct netsnmp_mirror_stock_module {
    /* Each time that the configuration has been read, with the table's rows. */
    void            (*start)(netsnmp_mirror_netns *netns, void *rows);
    /* Instead, and before it is read, if the mirror is not in use. */
    void            (*without_mirror)(void);

    /* Then the module answers reads itself, once this leaves the query neither waiting nor failed. */
    void            (*prepare)(netsnmp_mirror_query *query, const netsnmp_variable_list *var,
                               int exact);

    /* Once for each SET, however it ends. */
    void            (*begin_set)(netsnmp_mirror_netns *netns);
    void            (*end_set)(netsnmp_mirror_netns *netns);
    /* Puts the row where the module will look for it. */
    void            (*lend)(const netsnmp_mirror_loan *loan);
    /* Whether a SET of this existing row's column must fail with genErr. */
    int             (*refuses)(const void *row, oid column);
    /* The column, if any, whose value the module hands to the kernel as a link's index. */
    oid             if_index_column;
    /* Otherwise the cache is switched off, and holds only what is lent. */
    int             keeps_cache;
} netsnmp_mirror_stock_module;

/* Whether a stock module has registered the table. */
int             netsnmp_mirror_is_registered(const netsnmp_mirror_table *table);

/* Where none has, a registration that answers for the table under another name, or NULL. */
const netsnmp_subtree *netsnmp_mirror_stranger_in(const netsnmp_mirror_table *table);

/* A registration of another's that answers for some of the table, or NULL. */
const netsnmp_subtree *netsnmp_mirror_shadow_of(const netsnmp_mirror_table *table);

/* Must last as long as the registrations do.  Start with the rest zeroed. */
typedef struct netsnmp_mirror_front {
    netsnmp_mirror_served served;
    const netsnmp_mirror_stock_module *module;  /* or NULL */
    NetsnmpCacheFree *free_lent_rows;
} netsnmp_mirror_front;

/*
 * Puts the table in front of each of stock's registrations for it, unless it is
 * there already.  Returns 0 if there is none, and -1 when out of memory.
 */
int             netsnmp_mirror_front_table(netsnmp_mirror_front *front);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_FRONT_H */
