#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "front.h"

#define HANDLER_NAME "netlink_mirror"

long
netsnmp_mirror_loan_value(const netsnmp_mirror_loan *loan, oid column)
{
    netsnmp_variable_list var = { .type = ASN_NULL };

    return loan->table->get_column(loan->query, loan->row, column, &var) == 0 ?
        *var.val.integer : 0;
}

#ifndef NETSNMP_NO_WRITE_SUPPORT
static void
end_set(void *data)
{
    const netsnmp_mirror_front *front = data;

    if (front->module->end_set)
        front->module->end_set(front->served.netns);
}

/*
 * A registration inside the table has the handler called once for each side, so
 * the PDU's own data says whether its SET has begun.  Returns 0 without memory.
 */
static int
begin_set(netsnmp_mirror_front *front, netsnmp_agent_request_info *reqinfo)
{
    netsnmp_cache  *cache = front->served.cache;
    netsnmp_data_list *data;
    char            name[64];

    snprintf(name, sizeof(name), HANDLER_NAME ":%s", front->served.table->name);
    if (netsnmp_agent_get_list_data(reqinfo, name))
        return 1;
    data = netsnmp_create_data_list(name, front, end_set);
    if (!data)
        return 0;
    netsnmp_agent_add_list_data(reqinfo, data);
    netsnmp_mirror_catch_up(front->served.netns);
    if (cache && !front->module->keeps_cache)
        front->free_lent_rows(cache, cache->magic);
    if (front->module->begin_set)
        front->module->begin_set(front->served.netns);
    return 1;
}

static void
lend_rows(netsnmp_mirror_query *query, const netsnmp_mirror_front *front,
          const netsnmp_request_info *request)
{
    netsnmp_mirror_loan loan = { .query = query, .table = front->served.table };

    if (front->served.cache && !front->module->keeps_cache)
        loan.container = front->served.cache->magic;
    for (; request; request = request->next) {
        netsnmp_index   key = { 0, loan.index.id };

        loan.row = netsnmp_mirror_row_named(query, loan.table, request->requestvb,
                                            &loan.index);
        key.len = loan.index.length;
        if (loan.row && !(loan.container && CONTAINER_FIND(loan.container, &key)))
            front->module->lend(&loan);
    }
}

static void
apply_refusals(netsnmp_mirror_query *query, const netsnmp_mirror_front *front,
               netsnmp_request_info *request)
{
    const netsnmp_mirror_table *table = front->served.table;

    for (; request; request = request->next) {
        const netsnmp_variable_list *var = request->requestvb;
        netsnmp_mirror_index index;
        const void     *row = netsnmp_mirror_row_named(query, table, var, &index);

        if (row && front->module->refuses(row, var->name[table->entry_length]))
            netsnmp_request_set_error(request, SNMP_ERR_GENERR);
    }
}

static int
sets_if_index(const netsnmp_mirror_front *front, const netsnmp_variable_list *var)
{
    size_t          at = front->served.table->entry_length;

    return var->name_length > at && var->name[at] == front->module->if_index_column &&
        var->type == ASN_INTEGER && *var->val.integer > 0 && *var->val.integer <= INT32_MAX;
}

/* While stock's code runs, each ifIndex from this request on is the kernel's index. */
static int
call_stock(const netsnmp_mirror_call *call, const netsnmp_request_info *request)
{
    const netsnmp_mirror_front *front = call->handler->myvoid;
    long           *value, if_index;
    int             rc;

    if (!front->served.netns->stable || !front->module || !front->module->if_index_column)
        request = NULL;
    while (request && !sets_if_index(front, request->requestvb))
        request = request->next;
    if (!request)
        return netsnmp_call_next_handler(call->handler, call->reginfo, call->reqinfo,
                                         call->requests);
    value = request->requestvb->val.integer;
    if_index = *value;
    *value = (long) netsnmp_mirror_kernel_index(front->served.netns, (uint32_t) if_index);
    rc = call_stock(call, request->next);
    *value = if_index;
    return rc;
}

static void
attempt_reserve(netsnmp_mirror_query *query, const netsnmp_mirror_call *call)
{
    netsnmp_mirror_front *front = call->handler->myvoid;
    int             mode = call->reqinfo->mode, rc = SNMP_ERR_NOERROR;
    netsnmp_request_info *request;
    netsnmp_mirror_index index;

    /* The rows may have to be read first. */
    for (request = call->requests; request; request = request->next)
        netsnmp_mirror_row_named(query, front->served.table, request->requestvb, &index);
    if (query->wait_until)
        return;
    for (request = call->requests; request; request = request->next)
        request->delegated = 0;
    if (query->failed)
        rc = SNMP_ERR_RESOURCEUNAVAILABLE;
    else if (mode == MODE_SET_RESERVE1 && begin_set(front, call->reqinfo))
        lend_rows(query, front, call->requests);
    else if (mode == MODE_SET_RESERVE1)
        rc = SNMP_ERR_RESOURCEUNAVAILABLE;
    if (rc == SNMP_ERR_NOERROR)
        rc = call_stock(call, call->requests);
    if (netsnmp_check_requests_error(call->requests))
        return;
    if (rc != SNMP_ERR_NOERROR)
        netsnmp_request_set_error(call->requests, rc);
    /* After stock's checks of the value, and before anything is changed. */
    else if (mode == MODE_SET_RESERVE2 && front->module->refuses)
        apply_refusals(query, front, call->requests);
}

static int
pass_set(const netsnmp_mirror_call *call)
{
    const netsnmp_mirror_front *front = call->handler->myvoid;
    int             lends = front->module && front->module->lend;
    int             mode = call->reqinfo->mode, rc;

    if (!lends && strcmp(call->handler->next->handler_name, OLD_API_NAME) == 0) {
        if (mode == MODE_SET_RESERVE1)
            netsnmp_set_request_error(call->reqinfo, call->requests, SNMP_ERR_NOTWRITABLE);
        return SNMP_ERR_NOERROR;
    }
    if (lends && (mode == MODE_SET_RESERVE1 || mode == MODE_SET_RESERVE2)) {
        netsnmp_mirror_serve_call(call);
        return SNMP_ERR_NOERROR;
    }
    rc = call_stock(call, call->requests);
    /* So that the result reads back at once. */
    if (mode == MODE_SET_COMMIT || mode == MODE_SET_UNDO)
        netsnmp_mirror_catch_up(front->served.netns);
    return rc;
}
#endif                          /* NETSNMP_NO_WRITE_SUPPORT */

static void
attempt_prepared(netsnmp_mirror_query *query, const netsnmp_mirror_call *call)
{
    const netsnmp_mirror_front *front = call->handler->myvoid;
    netsnmp_request_info *request;

    for (request = call->requests; request; request = request->next)
        if (request->delegated)
            front->module->prepare(query, request->requestvb, call->reqinfo->mode == MODE_GET);
    if (query->wait_until)
        return;
    for (request = call->requests; request; request = request->next)
        request->delegated = 0;
    if (query->failed ||
        netsnmp_call_next_handler(call->handler, call->reginfo, call->reqinfo, call->requests))
        netsnmp_request_set_error(call->requests, SNMP_ERR_GENERR);
}

static int
handle(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
       netsnmp_agent_request_info *reqinfo, netsnmp_request_info *requests)
{
    const netsnmp_mirror_stock_module *module = ((netsnmp_mirror_front *) handler->myvoid)->module;

#ifndef NETSNMP_NO_WRITE_SUPPORT
    if (MODE_IS_SET(reqinfo->mode)) {
        const netsnmp_mirror_call call = { handler, reginfo, reqinfo, requests,
                                           attempt_reserve };

        return pass_set(&call);
    }
#endif
    if (module && module->prepare) {
        netsnmp_mirror_serve_call(&(netsnmp_mirror_call) { handler, reginfo, reqinfo, requests,
                                                           attempt_prepared });
        return SNMP_ERR_NOERROR;
    }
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
take_cache(netsnmp_mirror_front *front, netsnmp_cache *cache)
{
    front->served.cache = cache;
    /* nsCacheStatus can empty a cache, even in the SET that uses its rows. */
    if (!front->free_lent_rows)
        front->free_lent_rows = cache->free_cache;
    cache->free_cache = free_nothing;
    cache->flags |= NETSNMP_CACHE_ALWAYS_CURRENT;
    if (front->module && front->module->keeps_cache)
        return;
    if (cache->timer_id)
        snmp_alarm_unregister((unsigned) cache->timer_id);
    cache->timer_id = 0;
    cache->load_cache = load_nothing;
    cache->flags = NETSNMP_CACHE_ALWAYS_CURRENT | NETSNMP_CACHE_DONT_AUTO_RELEASE |
        NETSNMP_CACHE_DONT_FREE_EXPIRED | NETSNMP_CACHE_DONT_FREE_BEFORE_LOAD |
        NETSNMP_CACHE_DONT_INVALIDATE_ON_SET;
}

/*
 * Ours comes straight after the helper that turns GETBULK into GETNEXT.  Others
 * would expect the answer to be there when it returns.
 */
static int
insert_handler(netsnmp_mirror_front *front, netsnmp_handler_registration *reginfo)
{
    netsnmp_mib_handler *next = reginfo->handler, *handler, *ours;

    for (handler = reginfo->handler; handler; handler = handler->next) {
        if (handler->access_method == handle)
            return 1;
        if (handler->access_method == netsnmp_bulk_to_next_helper)
            next = handler->next;
    }
    if (!next)
        return 0;
    ours = netsnmp_create_handler(HANDLER_NAME, handle);
    if (!ours)
        return -1;
    ours->myvoid = front;
    netsnmp_inject_handler_before(reginfo, ours, next->handler_name);
    for (handler = reginfo->handler; handler; handler = handler->next)
        if (handler->access_method == netsnmp_cache_helper_handler &&
            !(front->module && front->module->prepare)) {
            take_cache(front, handler->myvoid);
            /* A SET that is lent its rows works on nothing else of the agent's. */
            if (front->module && front->module->lend)
                handler->flags |= MIB_HANDLER_OWN_STATE;
        }
    return 1;
}

static int
overlaps(const netsnmp_handler_registration *reginfo, const netsnmp_mirror_table *table)
{
    return snmp_oidtree_compare(reginfo->rootoid, reginfo->rootoid_len,
                                table->entry, table->entry_length) == 0 &&
        netsnmp_mirror_columns_of(table, reginfo);
}

static int
registers(const netsnmp_handler_registration *reginfo,
          const netsnmp_mirror_table *table)
{
    return reginfo && reginfo->handler && reginfo->handlerName &&
        strcmp(reginfo->handlerName, table->name) == 0 && overlaps(reginfo, table);
}

/* Registering inside a table splits it into copies; overriding it hides one. */
static int
visit_registrations(const netsnmp_mirror_table *table, netsnmp_mirror_front *front)
{
    netsnmp_subtree *range, *subtree;
    int             rc = 0;

    for (range = netsnmp_subtree_find_first(""); range; range = range->next)
        for (subtree = range; subtree && rc >= 0; subtree = subtree->children)
            if (registers(subtree->reginfo, table))
                rc = front ? insert_handler(front, subtree->reginfo) : 1;
    return rc;
}

int
netsnmp_mirror_is_registered(const netsnmp_mirror_table *table)
{
    return visit_registrations(table, NULL);
}

const netsnmp_subtree *
netsnmp_mirror_stranger_in(const netsnmp_mirror_table *table)
{
    const netsnmp_subtree *range =
        netsnmp_mirror_is_registered(table) ? NULL : netsnmp_subtree_find_first("");

    while (range && !(range->reginfo && range->reginfo->rootoid_len + 1 >= table->entry_length &&
                      overlaps(range->reginfo, table)))
        range = range->next;
    return range;
}

static int
is_ours(const netsnmp_handler_registration *reginfo)
{
    const netsnmp_mib_handler *handler;

    for (handler = reginfo->handler; handler; handler = handler->next)
        if (handler->access_method == handle || handler->access_method == netsnmp_mirror_read)
            return 1;
    return 0;
}

/* Of the registrations for one range, the first answers and hides its children. */
const netsnmp_subtree *
netsnmp_mirror_shadow_of(const netsnmp_mirror_table *table)
{
    const netsnmp_subtree *range, *hidden;

    for (range = netsnmp_subtree_find_first(""); range; range = range->next)
        for (hidden = range->children; hidden; hidden = hidden->children)
            if (registers(hidden->reginfo, table) && is_ours(hidden->reginfo) &&
                range->reginfo && overlaps(range->reginfo, table) && !is_ours(range->reginfo))
                return range;
    return NULL;
}

int
netsnmp_mirror_front_table(netsnmp_mirror_front *front)
{
    return visit_registrations(front->served.table, front);
}
