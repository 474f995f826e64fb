/* ifTable's rows as a netsnmp_container, for the stock code that reads them. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "stock_rows.h"

/* It remembers an index, not a place, and so survives changes. */
struct iterator {
    netsnmp_iterator base;
    uint32_t        if_index;
};

#define ROWS_OF(container) ((netsnmp_mirror_stock_rows *) (container)->container_data)

/* Whoever goes from row to row is another module, and may keep what it finds. */
static void    *
visit_from(netsnmp_container *container, uint32_t *if_index)
{
    netsnmp_mirror_stock_rows *rows = ROWS_OF(container);
    const netsnmp_mirror_if_row *row =
        netsnmp_mirror_if_row_from(rows->interfaces, *if_index, NULL);

    rows->kept = 1;
    *if_index = row ? netsnmp_mirror_get32(row->key) : (uint32_t) INT32_MAX + 1;
    return netsnmp_mirror_stock_row(rows, row);
}

/* This is how stock answers ifNumber, so it counts as a read of the links. */
static size_t
get_size(netsnmp_container *container)
{
    netsnmp_mirror_need(ROWS_OF(container)->follower.netns,
                        NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_LINKS), netsnmp_mirror_now());
    return netsnmp_btree_size(ROWS_OF(container)->interfaces->rows);
}

static int
refuse(netsnmp_container *container, const void *data)
{
    (void) container, (void) data;
    return -1;
}

static void    *
find(netsnmp_container *container, const void *key)
{
    netsnmp_mirror_stock_rows *rows = ROWS_OF(container);
    const netsnmp_index *index = key;

    if (!index || index->len != 1 || index->oids[0] > INT32_MAX)
        return NULL;
    return netsnmp_mirror_stock_row(rows, netsnmp_mirror_if_row_at(rows->interfaces,
                                                                   (uint32_t) index->oids[0]));
}

static void    *
find_next(netsnmp_container *container, const void *key)
{
    const netsnmp_index *index = key;
    oid             after = index && index->len ? index->oids[0] : 0;
    uint32_t        if_index = (uint32_t) SNMP_MIN(after, INT32_MAX) + 1;

    return visit_from(container, &if_index);
}

/* The persistent file has use only for the rows that were SET. */
static void
for_each(netsnmp_container *container, netsnmp_container_obj_func *visit, void *context)
{
    netsnmp_mirror_stock_rows *rows = ROWS_OF(container);
    netsnmp_btree_cursor cursor;
    const netsnmp_mirror_if_row *row;
    void           *stock;

    if (rows->saving && rows->saved) {
        rows->saver->write(rows);
        return;
    }
    rows->kept |= !rows->saving;
    for (row = netsnmp_mirror_if_row_from(rows->interfaces, 0, &cursor); row;
         row = netsnmp_btree_next(&cursor))
        if ((!rows->saving || netsnmp_mirror_stock_row_was_set(rows, row)) &&
            (stock = netsnmp_mirror_stock_row(rows, row)) != NULL)
            visit(stock, context);
}

static void
clear(netsnmp_container *container, netsnmp_container_obj_func *release, void *context)
{
    (void) release, (void) context;
    netsnmp_mirror_stock_rows_free(ROWS_OF(container));
}

static int
free_container(netsnmp_container *container)
{
    free(container);
    return 0;
}

static void    *
move_to(netsnmp_iterator *base, uint32_t least)
{
    ((struct iterator *) base)->if_index = least;
    return visit_from(base->container, &((struct iterator *) base)->if_index);
}

static void    *
iterator_first(netsnmp_iterator *base)
{
    return move_to(base, 0);
}

static void    *
iterator_current(netsnmp_iterator *base)
{
    return move_to(base, ((struct iterator *) base)->if_index);
}

static void    *
iterator_next(netsnmp_iterator *base)
{
    return move_to(base, ((struct iterator *) base)->if_index + 1);
}

static void    *
iterator_last(netsnmp_iterator *base)
{
    void           *last = NULL, *row;

    for (row = iterator_first(base); row; row = iterator_next(base))
        last = row;
    return last;
}

static int
iterator_reset(netsnmp_iterator *base)
{
    iterator_first(base);
    return 0;
}

static int
iterator_release(netsnmp_iterator *base)
{
    free(base);
    return 0;
}

static netsnmp_iterator *
get_iterator(netsnmp_container *container)
{
    struct iterator *iterator = calloc(1, sizeof(*iterator));

    if (!iterator)
        return NULL;
    iterator->base.container = container;
    iterator->base.reset = iterator_reset;
    iterator->base.release = iterator_release;
    iterator->base.first = iterator_first;
    iterator->base.curr = iterator_current;
    iterator->base.next = iterator_next;
    iterator->base.last = iterator_last;
    iterator_first(&iterator->base);
    return &iterator->base;
}

netsnmp_container *
netsnmp_mirror_if_container_new(netsnmp_mirror_stock_rows *rows)
{
    netsnmp_container *container = calloc(1, sizeof(*container));

    if (!container)
        return NULL;
    netsnmp_init_container(container, NULL, free_container, get_size,
                           netsnmp_compare_netsnmp_index, refuse, refuse, find);
    container->container_data = rows;
    container->find_next = find_next;
    container->for_each = for_each;
    container->clear = clear;
    container->get_iterator = get_iterator;
    return container;
}
