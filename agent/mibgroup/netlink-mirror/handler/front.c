/* Puts the mirror's handler into the agent's registrations. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "../mirror.h"
#include "../settings.h"
#include "../store/pump.h"
#include "front.h"
#include "table.h"

#define HANDLER_NAME "netlink_mirror"
#define MAX_TABLES 48

static const netsnmp_mirror_table *tables[MAX_TABLES];
static NetsnmpCacheFree *free_lent_rows[MAX_TABLES];
static size_t   table_count;
static int      set_in_progress;

int
netsnmp_mirror_serves_any(void)
{
    return table_count != 0;
}

int
netsnmp_mirror_set_in_progress(void)
{
    return set_in_progress;
}

static size_t
number_of(const netsnmp_mirror_table *table)
{
    size_t          i = 0;

    while (tables[i] != table)
        i++;
    return i;
}

static netsnmp_cache *
cache_in(const netsnmp_mib_handler *handler)
{
    for (; handler; handler = handler->next)
        if (handler->access_method == netsnmp_cache_helper_handler)
            return handler->myvoid;
    return NULL;
}

#ifndef NETSNMP_NO_WRITE_SUPPORT
static void
lend_rows(const netsnmp_mirror_table *table, netsnmp_cache *cache,
          netsnmp_agent_request_info *reqinfo, netsnmp_request_info *request)
{
    netsnmp_container *container = NULL;

    if (cache && !table->keeps_cache) {
        /* A registration inside the table has it called once for each side. */
        if (!netsnmp_agent_get_list_data(reqinfo, table->name)) {
            free_lent_rows[number_of(table)](cache, cache->magic);
            netsnmp_agent_add_list_data(reqinfo,
                netsnmp_create_data_list(table->name, cache, NULL));
        }
        container = cache->magic;
    }
    for (; request; request = request->next) {
        netsnmp_mirror_index index;
        const void     *row =
            netsnmp_mirror_row_named(table, request->requestvb, &index);
        netsnmp_index   key;

        key.len = index.length;
        key.oids = index.id;
        if (row && !(container && CONTAINER_FIND(container, &key)))
            table->lend_row(row, container);
    }
}

static void
finish_set(const netsnmp_mirror_table *table, netsnmp_request_info *request)
{
    for (; request && table->after_set; request = request->next) {
        netsnmp_mirror_index index;

        netsnmp_mirror_row_named(table, request->requestvb, &index);
        table->after_set(&index);
    }
}

static void
apply_refusals(const netsnmp_mirror_table *table, netsnmp_request_info *request)
{
    for (; request && table->refuses_set; request = request->next) {
        const netsnmp_variable_list *var = request->requestvb;
        netsnmp_mirror_index index;
        const void     *row = netsnmp_mirror_row_named(table, var, &index);

        if (row && table->refuses_set(row, var->name[table->entry_length]))
            netsnmp_request_set_error(request, SNMP_ERR_GENERR);
    }
}

static int
pass_set(const netsnmp_mirror_table *table, netsnmp_mib_handler *handler,
         netsnmp_handler_registration *reginfo,
         netsnmp_agent_request_info *reqinfo, netsnmp_request_info *requests)
{
    int             mode = reqinfo->mode;
    int             rc;

    if (!table->lend_row && !table->after_set &&
        strcmp(handler->next->handler_name, OLD_API_NAME) == 0) {
        if (mode == MODE_SET_RESERVE1)
            netsnmp_set_request_error(reqinfo, requests, SNMP_ERR_NOTWRITABLE);
        return SNMP_ERR_NOERROR;
    }
    if (mode == MODE_SET_RESERVE1 && table->lend_row) {
        if (!netsnmp_mirror_need(table->needs))
            return SNMP_ERR_RESOURCEUNAVAILABLE;
        lend_rows(table, cache_in(handler), reqinfo, requests);
    }
    set_in_progress++;
    rc = netsnmp_call_next_handler(handler, reginfo, reqinfo, requests);
    set_in_progress--;
    /* After stock's checks of the value, and before anything is changed. */
    if (mode == MODE_SET_RESERVE2 && !netsnmp_check_requests_error(requests))
        apply_refusals(table, requests);
    if (mode == MODE_SET_COMMIT || mode == MODE_SET_UNDO)
        netsnmp_mirror_catch_up();
    if (mode == MODE_SET_COMMIT || mode == MODE_SET_UNDO || mode == MODE_SET_FREE)
        finish_set(table, requests);
    return rc;
}
#endif                          /* NETSNMP_NO_WRITE_SUPPORT */

static int
handle(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
       netsnmp_agent_request_info *reqinfo, netsnmp_request_info *requests)
{
#ifndef NETSNMP_NO_WRITE_SUPPORT
    if (MODE_IS_SET(reqinfo->mode))
        return pass_set(handler->myvoid, handler, reginfo, reqinfo, requests);
#endif
    return netsnmp_mirror_read(handler, reginfo, reqinfo, requests);
}

static int
load_nothing(netsnmp_cache *cache, void *magic)
{
    (void) cache, (void) magic;
    return 0;
}

static void
free_nothing(netsnmp_cache *cache, void *magic)
{
    (void) cache, (void) magic;
}

static void
switch_off(netsnmp_cache *cache)
{
    if (cache->timer_id)
        snmp_alarm_unregister((unsigned) cache->timer_id);
    cache->timer_id = 0;
    cache->load_cache = load_nothing;
    cache->flags = NETSNMP_CACHE_DONT_AUTO_RELEASE |
        NETSNMP_CACHE_DONT_FREE_EXPIRED | NETSNMP_CACHE_DONT_FREE_BEFORE_LOAD |
        NETSNMP_CACHE_DONT_INVALIDATE_ON_SET;
}

/* Helpers before these only turn GETBULK, or a scalar's GETNEXT, into less. */
static int
is_replaced(const netsnmp_mib_handler *handler)
{
    return !handler->next || handler->access_method == table_helper_handler ||
        handler->access_method == netsnmp_cache_helper_handler ||
        handler->access_method == handle;
}

static void
front(const netsnmp_mirror_table *table, netsnmp_handler_registration *reginfo)
{
    netsnmp_mib_handler *replaced = reginfo->handler, *ours;
    netsnmp_cache  *cache = cache_in(replaced);

    while (!is_replaced(replaced))
        replaced = replaced->next;
    if (replaced->access_method == handle)
        return;
    ours = netsnmp_create_handler(HANDLER_NAME, handle);
    if (!ours) {
        netsnmp_mirror_out_of_memory();
        return;
    }
    ours->myvoid = NETSNMP_REMOVE_CONST(netsnmp_mirror_table *, table);
    netsnmp_inject_handler_before(reginfo, ours, replaced->handler_name);
    if (cache && !table->keeps_cache)
        switch_off(cache);
    /* nsCacheStatus can empty a cache, even in the SET that uses its rows. */
    if (cache && cache->free_cache != free_nothing) {
        free_lent_rows[number_of(table)] = cache->free_cache;
        cache->free_cache = free_nothing;
    }
}

static int
registers(const netsnmp_handler_registration *reginfo,
          const netsnmp_mirror_table *table)
{
    return reginfo && reginfo->handler && reginfo->handlerName &&
        strcmp(reginfo->handlerName, table->name) == 0 &&
        snmp_oidtree_compare(reginfo->rootoid, reginfo->rootoid_len,
                             table->entry, table->entry_length) == 0 &&
        netsnmp_mirror_columns_of(table, reginfo);
}

/* Registering inside a table splits it into copies; overriding it hides one. */
static int
front_everywhere(const netsnmp_mirror_table *table)
{
    netsnmp_subtree *range, *rival;
    int             found = 0;

    for (range = netsnmp_subtree_find_first(""); range; range = range->next) {
        for (rival = range; rival; rival = rival->children) {
            if (registers(rival->reginfo, table)) {
                front(table, rival->reginfo);
                found = 1;
            }
        }
    }
    return found;
}

void
netsnmp_mirror_front_tables(void)
{
    unsigned        needs = 0, at_start =
        NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ADDRESSES);
    size_t          i;

    for (i = 0; i < table_count; i++)
        if (front_everywhere(tables[i]))
            needs |= tables[i]->needs;
    if (netsnmp_mirror_config.routes_always)
        at_start |= NETSNMP_MIRROR_BIT(NETSNMP_MIRROR_ROUTES);
    netsnmp_mirror_need(needs & at_start);
}

void
netsnmp_mirror_serve(const netsnmp_mirror_table *table)
{
    size_t          i;

    for (i = 0; i < table_count; i++)
        if (tables[i] == table)
            return;
    netsnmp_assert(table_count < MAX_TABLES);
    if (table_count < MAX_TABLES)
        tables[table_count++] = table;
}
