/*
 * One value a request and call: GETBULK's repetitions stay with the agent's
 * core, which checks each against the requester's view.
 */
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
compare_with_entry(const netsnmp_mirror_table *table,
                   const netsnmp_variable_list *var)
{
    return snmp_oid_compare(var->name,
                            SNMP_MIN(var->name_length, table->entry_length),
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
        compare_with_entry(table, var) == 0;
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
    row = table->seek(query, index, &found);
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
    if (!row)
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

/* Leaves the varbind alone when nothing follows it here. */
static int
get_next(netsnmp_mirror_query *query, const netsnmp_mirror_table *table, uint64_t columns,
         netsnmp_variable_list *var)
{
    netsnmp_mirror_index from, found;
    int             order = compare_with_entry(table, var);
    oid             column = table->column_base;

    if (order > 0)
        return SNMP_ERR_NOERROR;
    from.length = 0;
    if (order == 0 && var->name_length > table->entry_length &&
        var->name[table->entry_length] >= column) {
        column = var->name[table->entry_length];
        take_index(table, var, &from);
        query->mid_walk = from.length > 0;
        /* Nothing lies between an index and itself with a 0 added. */
        netsnmp_mirror_index_add(&from, 0);
        if (from.length == 1)
            from.length = 0;
    }
    if (table->empty_columns)
        columns &= ~table->empty_columns(query);

    for (; column - table->column_base < COLUMN_LIMIT && columns >> (column - table->column_base);
         column++, from.length = 0) {
        const void     *row;

        if (!has_column(table, columns, column))
            continue;
        while (!query->wait_until && !query->failed &&
               (row = table->seek(query, &from, &found)) != NULL) {
            int             rc = table->get_column(query, row, column, var);

            if (rc == SNMP_ERR_NOERROR && !query->wait_until && !query->failed)
                rename_varbind(table, column, &found, var);
            if (rc != SNMP_NOSUCHINSTANCE)
                return rc;
            from.length = found.length;
            memcpy(from.id, found.id, found.length * sizeof(oid));
            netsnmp_mirror_index_add(&from, 0);
        }
    }
    return SNMP_ERR_NOERROR;
}

void
netsnmp_mirror_answer(netsnmp_mirror_query *query, const netsnmp_mirror_table *table,
                      const netsnmp_handler_registration *reginfo,
                      netsnmp_agent_request_info *reqinfo, netsnmp_request_info *request)
{
    uint64_t        columns = netsnmp_mirror_columns_of(table, reginfo);
    int             rc;

    query->failed = query->mid_walk = 0;
    rc = reqinfo->mode == MODE_GET ?
        get(query, table, columns, request->requestvb) :
        get_next(query, table, columns, request->requestvb);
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
