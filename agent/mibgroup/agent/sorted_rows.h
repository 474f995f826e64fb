/*
 * Makes a walk of a table_iterator table cost n log n.
 *
 * The iterator compares each request with every row.  This keeps the rows' indexes in a sorted
 * array, and shows the iterator only the rows that could answer, in the table's own order, so
 * that it chooses as it would among all.  A SET sees every row.  The array is made when the
 * table is read, and freed when the table changes or after a minute.
 */
#ifndef SORTED_ROWS_H
#define SORTED_ROWS_H

#define SORTED_ROWS_SECONDS 60

struct sorted_row {
    oid            *index;
    size_t          index_len, place;
    void           *data;
};

struct sorted_rows {
    /* The table's own.  Its rows' data must last, and be freed by nobody here. */
    netsnmp_iterator_info table;
    /* It must change whenever the rows or their indexes do. */
    unsigned        (*generation) (void);
    unsigned        built_at, alarm;
    struct sorted_row *rows, *shown;
    size_t          count, shown_count, next_shown;
};

/* Makes room for one more in an array that has room for a power of two. */
static int
sorted_rows_grow(struct sorted_row **rows, size_t count)
{
    struct sorted_row *more = *rows;

    if ((count & (count - 1)) == 0 &&
        (more = (struct sorted_row *) realloc(more, (count ? 2 * count : 1) * sizeof(*more))))
        *rows = more;
    return more != NULL;
}

static void
sorted_rows_clear(unsigned int unused, void *data)
{
    struct sorted_rows *sorted = (struct sorted_rows *) data;

    while (sorted->count)
        free(sorted->rows[--sorted->count].index);
    SNMP_FREE(sorted->rows);
    if (sorted->alarm)
        snmp_alarm_unregister(sorted->alarm);
    sorted->alarm = 0;
}

static int
sorted_rows_by_place(const void *left, const void *right)
{
    const struct sorted_row *a = (const struct sorted_row *) left;
    const struct sorted_row *b = (const struct sorted_row *) right;

    return (a->place > b->place) - (a->place < b->place);
}

static int
sorted_rows_by_index(const void *left, const void *right)
{
    const struct sorted_row *a = (const struct sorted_row *) left;
    const struct sorted_row *b = (const struct sorted_row *) right;
    int             order = snmp_oid_compare(a->index, a->index_len, b->index, b->index_len);

    return order ? order : sorted_rows_by_place(a, b);
}

static int
sorted_rows_add(struct sorted_rows *sorted, netsnmp_variable_list *indexes, size_t room, void *data)
{
    struct sorted_row row = { NULL, 0, sorted->count, data };
    oid             index[MAX_OID_LEN];

    if (build_oid_noalloc(index, room, &row.index_len, NULL, 0, indexes) != SNMPERR_SUCCESS ||
        !sorted_rows_grow(&sorted->rows, sorted->count) ||
        !(row.index = snmp_duplicate_objid(index, row.index_len)))
        return 0;
    sorted->rows[sorted->count++] = row;
    return 1;
}

/* Leaves no rows if one of them cannot be had. */
static void
sorted_rows_build(struct sorted_rows *sorted, size_t room)
{
    netsnmp_iterator_info *table = &sorted->table;
    netsnmp_variable_list *indexes = snmp_clone_varbind(table->table_reginfo->indexes), *row;
    void           *loop = NULL, *data = NULL;

    sorted_rows_clear(0, sorted);
    if (!indexes)
        return;
    row = table->get_first_data_point(&loop, &data, indexes, table);
    while (row && sorted_rows_add(sorted, row, room, data))
        row = table->get_next_data_point(&loop, &data, indexes, table);
    if (loop && table->free_loop_context_at_end)
        table->free_loop_context_at_end(loop, table);
    snmp_free_varbind(indexes);
    if (row || !sorted->count) {
        sorted_rows_clear(0, sorted);
        return;
    }
    qsort(sorted->rows, sorted->count, sizeof(*sorted->rows), sorted_rows_by_index);
    sorted->built_at = sorted->generation();
    sorted->alarm = snmp_alarm_register(SORTED_ROWS_SECONDS, 0, sorted_rows_clear, sorted);
}

/* The place of the first row after an index, or with "or_equal" of the first that has it. */
static size_t
sorted_rows_seek(const struct sorted_rows *sorted, const oid *index, size_t length, int or_equal)
{
    size_t          low = 0, high = sorted->count;

    while (low < high) {
        size_t          middle = (low + high) / 2;
        const struct sorted_row *row = &sorted->rows[middle];

        if (snmp_oid_compare(row->index, row->index_len, index, length) < !or_equal)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int
sorted_rows_show(struct sorted_rows *sorted, size_t place, size_t end)
{
    for (; place < SNMP_MIN(end, sorted->count); place++) {
        if (!sorted_rows_grow(&sorted->shown, sorted->shown_count))
            return 0;
        sorted->shown[sorted->shown_count++] = sorted->rows[place];
    }
    return 1;
}

/* The first row begins each column.  Rows may share an index. */
static int
sorted_rows_choose(struct sorted_rows *sorted, const netsnmp_request_info *request,
                   size_t column_len, int is_exact)
{
    if (!sorted_rows_show(sorted, 0, 1))
        return 0;
    for (; request; request = request->next) {
        const netsnmp_variable_list *var = request->requestvb;
        size_t          length = var->name_length - column_len, after;

        if (request->processed || var->name_length <= column_len)
            continue;
        after = sorted_rows_seek(sorted, var->name + column_len, length, 0);
        if (!(is_exact ?
              sorted_rows_show(sorted, sorted_rows_seek(sorted, var->name + column_len, length, 1),
                               after) : sorted_rows_show(sorted, after, after + 1)))
            return 0;
    }
    qsort(sorted->shown, sorted->shown_count, sizeof(*sorted->shown), sorted_rows_by_place);
    return 1;
}

static netsnmp_variable_list *
sorted_rows_next(void **loop, void **data, netsnmp_variable_list *indexes,
                 netsnmp_iterator_info *info)
{
    struct sorted_rows *sorted = (struct sorted_rows *) info->myvoid;
    const struct sorted_row *row;
    netsnmp_variable_list *index;

    if (sorted->next_shown == sorted->shown_count)
        return NULL;
    row = &sorted->shown[sorted->next_shown];
    while (sorted->next_shown < sorted->shown_count &&
           sorted->shown[sorted->next_shown].place == row->place)
        sorted->next_shown++;
    *data = row->data;
    snmp_reset_var_buffers(indexes);
    /* The parser leaves the length of an empty string as it is. */
    for (index = indexes; index; index = index->next_variable)
        index->val_len = 0;
    return parse_oid_indexes(row->index, row->index_len, indexes) == SNMPERR_SUCCESS ?
        indexes : NULL;
}

static netsnmp_variable_list *
sorted_rows_first(void **loop, void **data, netsnmp_variable_list *indexes,
                  netsnmp_iterator_info *info)
{
    ((struct sorted_rows *) info->myvoid)->next_shown = 0;
    *loop = NULL;
    return sorted_rows_next(loop, data, indexes, info);
}

static int
sorted_rows_handler(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
                    netsnmp_agent_request_info *reqinfo, netsnmp_request_info *requests)
{
    struct sorted_rows *sorted = (struct sorted_rows *) handler->myvoid;
    netsnmp_iterator_info *info = (netsnmp_iterator_info *) handler->next->myvoid;
    size_t          column_len = reginfo->rootoid_len + 2;
    int             status;

    if (reqinfo->mode != MODE_GET && reqinfo->mode != MODE_GETNEXT) {
        sorted_rows_clear(0, sorted);
        return netsnmp_call_next_handler(handler, reginfo, reqinfo, requests);
    }
    if (!sorted->rows || sorted->built_at != sorted->generation())
        sorted_rows_build(sorted, MAX_OID_LEN - column_len);
    if (sorted->rows &&
        sorted_rows_choose(sorted, requests, column_len, reqinfo->mode == MODE_GET)) {
        info->get_first_data_point = sorted_rows_first;
        info->get_next_data_point = sorted_rows_next;
        info->myvoid = sorted;
    }
    status = netsnmp_call_next_handler(handler, reginfo, reqinfo, requests);
    info->get_first_data_point = sorted->table.get_first_data_point;
    info->get_next_data_point = sorted->table.get_next_data_point;
    info->myvoid = sorted->table.myvoid;
    SNMP_FREE(sorted->shown);
    sorted->shown_count = 0;
    return status;
}

static void
sorted_rows_free(void *sorted)
{
    sorted_rows_clear(0, sorted);
    free(sorted);
}

/* For each part of a registration that another one splits. */
static void *
sorted_rows_clone(void *original)
{
    const struct sorted_rows *from = (const struct sorted_rows *) original;
    struct sorted_rows *sorted = SNMP_MALLOC_STRUCT(sorted_rows);

    if (sorted) {
        sorted->table = from->table;
        sorted->generation = from->generation;
    }
    return sorted;
}

/* In place of netsnmp_register_table_iterator2(). */
static int
sorted_rows_register(netsnmp_handler_registration *reginfo, netsnmp_iterator_info *info,
                     unsigned (*generation) (void))
{
    int             status = netsnmp_register_table_iterator2(reginfo, info);
    netsnmp_mib_handler *handler;
    struct sorted_rows *sorted;

    if (status != MIB_REGISTERED_OK)
        return status;
    handler = netsnmp_create_handler("sorted_rows", sorted_rows_handler);
    sorted = SNMP_MALLOC_STRUCT(sorted_rows);
    if (!handler || !sorted ||
        netsnmp_inject_handler_before(reginfo, handler, TABLE_ITERATOR_NAME) != SNMPERR_SUCCESS) {
        netsnmp_handler_free(handler);
        free(sorted);
        return status;
    }
    sorted->table = *info;
    sorted->generation = generation;
    handler->myvoid = sorted;
    handler->data_clone = sorted_rows_clone;
    handler->data_free = sorted_rows_free;
    return status;
}

#endif                          /* SORTED_ROWS_H */
