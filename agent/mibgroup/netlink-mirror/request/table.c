#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "table.h"

#define COLUMN_LIMIT ((oid) 64)

static int
has_column(const netsnmp_mirror_table *table, uint64_t columns, oid column)
{
    return column >= table->column_base && column - table->column_base < COLUMN_LIMIT &&
        columns & NETSNMP_MIRROR_COLUMN(column - table->column_base);
}

/* The old API registers each column by itself. */
uint64_t
netsnmp_mirror_columns_of(const netsnmp_mirror_table *table,
                          const netsnmp_handler_registration *reginfo)
{
    if (reginfo->rootoid_len <= table->entry_length)
        return table->columns;
    if (!has_column(table, table->columns, reginfo->rootoid[table->entry_length]))
        return 0;
    return NETSNMP_MIRROR_COLUMN(reginfo->rootoid[table->entry_length] - table->column_base);
}

/* Compares a name with the entry's OID, as far as the latter goes. */
static int
compare_with_entry(const netsnmp_mirror_table *table, const oid *name, size_t length)
{
    return snmp_oid_compare(name, SNMP_MIN(length, table->entry_length),
                            table->entry, table->entry_length);
}

static void
take_index(const netsnmp_mirror_table *table, const netsnmp_variable_list *var,
           netsnmp_mirror_index *index)
{
    size_t          start = table->entry_length + 1;

    index->length = var->name_length > start ?
        SNMP_MIN(var->name_length, (size_t) MAX_OID_LEN) - start : 0;
    memcpy(index->id, var->name + start, index->length * sizeof(oid));
}

static int
names_column(const netsnmp_mirror_table *table, const netsnmp_variable_list *var)
{
    return var->name_length > table->entry_length &&
        compare_with_entry(table, var->name, var->name_length) == 0;
}

static const void *
seek(netsnmp_mirror_query *query, const netsnmp_mirror_table *table,
     const netsnmp_mirror_index *from, netsnmp_mirror_index *found)
{
    const void     *row;
    uint32_t        number;

    if (table->seek)
        return table->seek(query, from, found);
    if (!netsnmp_mirror_index_least(from, &number))
        return NULL;
    row = table->seek_number(query, &number);
    found->length = 1;
    found->id[0] = number;
    return row;
}

const void     *
netsnmp_mirror_row_named(netsnmp_mirror_query *query, const netsnmp_mirror_table *table,
                         const netsnmp_variable_list *var,
                         netsnmp_mirror_index *index)
{
    netsnmp_mirror_index found;
    const void     *row;

    index->length = 0;
    if (!names_column(table, var))
        return NULL;
    take_index(table, var, index);
    row = seek(query, table, index, &found);
    return row && netsnmp_mirror_index_compare(index, &found) == 0 ? row : NULL;
}

static int
get(netsnmp_mirror_query *query, const netsnmp_mirror_table *table, uint64_t columns,
    netsnmp_variable_list *var)
{
    netsnmp_mirror_index index;
    const void     *row;

    if (!names_column(table, var) || !has_column(table, columns, var->name[table->entry_length]))
        return SNMP_NOSUCHOBJECT;
    row = netsnmp_mirror_row_named(query, table, var, &index);
    if (!row || has_column(table, table->holes, var->name[table->entry_length]))
        return SNMP_NOSUCHINSTANCE;
    return table->get_column(query, row, var->name[table->entry_length], var);
}

static void
rename_varbind(const netsnmp_mirror_table *table, oid column,
               const netsnmp_mirror_index *index, netsnmp_variable_list *var)
{
    size_t          start = table->entry_length + 1;

    if (var->name != var->name_loc) {
        free(var->name);
        var->name = var->name_loc;
    }
    memcpy(var->name, table->entry, table->entry_length * sizeof(oid));
    var->name[table->entry_length] = column;
    memcpy(var->name + start, index->id, index->length * sizeof(oid));
    var->name_length = start + index->length;
}

/* A place in a walk: the next value is the first that is not before it. */
typedef struct cursor {
    uint64_t        columns;
    oid             column;
    netsnmp_mirror_index from;
} cursor;

/* Returns 0 if the whole table is before the varbind. */
static int
place_after(const netsnmp_mirror_table *table, const netsnmp_variable_list *var, cursor *at)
{
    int             order = compare_with_entry(table, var->name, var->name_length);

    at->column = table->column_base;
    at->from.length = 0;
    if (order == 0 && var->name_length > table->entry_length &&
        var->name[table->entry_length] >= at->column) {
        at->column = var->name[table->entry_length];
        take_index(table, var, &at->from);
        /* Nothing lies between an index and itself with a 0 added. */
        if (at->from.length)
            netsnmp_mirror_index_add(&at->from, 0);
    }
    return order <= 0;
}

/* Moves the cursor past the value.  Leaves the varbind alone if there is none. */
static int
get_next(netsnmp_mirror_query *query, const netsnmp_mirror_table *table, cursor *at,
         netsnmp_variable_list *var)
{
    netsnmp_mirror_index found;
    const void     *row;

    for (; at->column - table->column_base < COLUMN_LIMIT &&
         at->columns >> (at->column - table->column_base); at->column++, at->from.length = 0) {
        if (!has_column(table, at->columns, at->column))
            continue;
        while (!query->wait_until && !query->failed &&
               (row = seek(query, table, &at->from, &found)) != NULL) {
            int             rc = table->get_column(query, row, at->column, var);

            at->from.length = found.length;
            memcpy(at->from.id, found.id, found.length * sizeof(oid));
            netsnmp_mirror_index_add(&at->from, 0);
            if (rc == SNMP_ERR_NOERROR && !query->wait_until && !query->failed)
                rename_varbind(table, at->column, &found, var);
            if (rc != SNMP_NOSUCHINSTANCE)
                return rc;
        }
        /* A table without rows.  Finding that out again may pass over a million hidden ones. */
        if (!at->from.length)
            break;
    }
    return SNMP_ERR_NOERROR;
}

/*
 * A GETBULK's repetitions may follow one another here while they lie before
 * this column; 0 leaves each to the core.  From that column on, another
 * registration may have a part.  On a tree that lacks patch 0302, the core also
 * needs its repeaters in step if the response may have to be cut.
 */
static oid
column_that_ends_run(const netsnmp_mirror_table *table, const netsnmp_agent_session *asp,
                     const netsnmp_request_info *request)
{
    uint64_t        each = asp->vbcount == 1 ? request->requestvb->name_length :
        (uint64_t) asp->vbcount * MAX_OID_LEN;
    int             order = compare_with_entry(table, request->range_end, request->range_end_len);

    if (each * ((uint64_t) request->orig_repeat + 1) > (uint64_t) asp->pdu->msgMaxSize)
        return 0;
    if (order > 0)
        return table->column_base + COLUMN_LIMIT;
    return order == 0 && request->range_end_len > table->entry_length ?
        request->range_end[table->entry_length] : 0;
}

/*
 * Does for a GETBULK what the core's passes would: checks each value against
 * the requester's view, and goes on to the next varbind if it may be seen.
 * The request is left as after a pass, with its last value for the core to
 * check.  Checking one twice would count twice in snmpInBadCommunityUses.
 */
static int
repeat(netsnmp_mirror_query *query, const netsnmp_mirror_table *table, cursor *at,
       const netsnmp_agent_session *asp, netsnmp_request_info *request)
{
    netsnmp_variable_list *var = request->requestvb, *before = NULL;
    oid             end = column_that_ends_run(table, asp, request);
    int             rc = SNMP_ERR_NOERROR;

    while (rc == SNMP_ERR_NOERROR && !query->wait_until && !query->failed &&
           var->type != ASN_NULL && at->column < end && request->repeat > 0 &&
           var->next_variable) {
        if (in_a_view(var->name, &var->name_length, asp->pdu, var->type) == VACM_SUCCESS) {
            before = var;
            var = request->requestvb = request->requestvb_start = var->next_variable;
            var->type = ASN_NULL;
            var->name_length = 0;
            request->repeat--;
        } else {
            snmp_set_var_typed_value(var, ASN_NULL, NULL, 0);
        }
        request->inclusive = 0;
        query->mid_walk = 1;
        rc = get_next(query, table, at, var);
    }
    /* A varbind without a value says where the next pass starts. */
    if (before && !var->name_length && snmp_set_var_objid(var, before->name, before->name_length))
        return SNMP_ERR_GENERR;
    return rc;
}

static int
walk(netsnmp_mirror_query *query, const netsnmp_mirror_table *table, uint64_t columns,
     const netsnmp_agent_session *asp, netsnmp_request_info *request)
{
    cursor          at;
    int             rc;

    if (!place_after(table, request->requestvb, &at))
        return SNMP_ERR_NOERROR;
    at.columns = columns & ~table->holes & ~(table->empty_columns ? table->empty_columns(query) : 0);
    rc = get_next(query, table, &at, request->requestvb);
    return rc == SNMP_ERR_NOERROR && request->repeat > 0 ?
        repeat(query, table, &at, asp, request) : rc;
}

void
netsnmp_mirror_answer(netsnmp_mirror_query *query, const netsnmp_mirror_table *table,
                      const netsnmp_handler_registration *reginfo,
                      netsnmp_agent_request_info *reqinfo, netsnmp_request_info *request)
{
    uint64_t        columns = netsnmp_mirror_columns_of(table, reginfo);
    int             rc;

    query->failed = 0;
    rc = reqinfo->mode == MODE_GET ?
        get(query, table, columns, request->requestvb) :
        walk(query, table, columns, reqinfo->asp, request);
    if (query->failed)
        rc = SNMP_ERR_GENERR;
    if (query->wait_until)
        snmp_set_var_typed_value(request->requestvb, ASN_NULL, NULL, 0);
    else if (rc != SNMP_ERR_NOERROR)
        netsnmp_set_request_error(reqinfo, request, rc);
}

netsnmp_handler_registration *
netsnmp_mirror_registration(const netsnmp_mirror_table *table, uint64_t columns,
                            Netsnmp_Node_Handler *handler)
{
    oid             root[MAX_OID_LEN], column;
    size_t          length = table->entry_length;

    /* A lone column may be a scalar, whose group has other members. */
    memcpy(root, table->entry, length * sizeof(oid));
    for (column = 1; column < COLUMN_LIMIT; column++)
        if (columns == NETSNMP_MIRROR_COLUMN(column))
            root[length++] = table->column_base + column;
    return netsnmp_create_handler_registration(table->name, handler, root, length,
                                               HANDLER_CAN_RONLY);
}

netsnmp_handler_registration *
netsnmp_mirror_register(const netsnmp_mirror_table *table, Netsnmp_Node_Handler *handler,
                        void *context)
{
    netsnmp_handler_registration *reginfo =
        netsnmp_mirror_registration(table, table->columns, handler);

    if (!reginfo)
        return NULL;
    reginfo->handler->myvoid = context;
    return netsnmp_register_handler(reginfo) == MIB_REGISTERED_OK ? reginfo : NULL;
}
