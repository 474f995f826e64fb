#include "instance.h"

typedef struct {
    size_t          length;
    oid             id[56];
    long            value;
    unsigned        precedence;
} model_row;

netsnmp_mirror_loop loop;
netsnmp_mirror_settings settings;
int             fadeout, replace_old;
netsnmp_mirror_netns *netns;

static model_row rows[16384];
static size_t   row_count;

static int
hides(const netsnmp_mirror_link *link)
{
    return link->name[0] == 'x';
}

static int
includes(const char *name)
{
    return name[0] != 'x';
}

static void
get_traits(const netsnmp_mirror_link *link, netsnmp_mirror_link_traits *traits)
{
    (void) link;
    *traits = (netsnmp_mirror_link_traits) { .type = 1 };
}

static char    *
describe(const netsnmp_mirror_link *link)
{
    (void) link;
    return NULL;
}

int
instance_setup(void **state)
{
    if (!get_logh_head())
        netsnmp_register_loghandler(NETSNMP_LOGHANDLER_NONE, LOG_DEBUG);
    unit_setup(state);
    reset_clock();
    reset_kernel();
    row_count = 0;
    fadeout = 300;
    replace_old = 0;
    settings = (netsnmp_mirror_settings) {
        .enabled = 1, .fadeout = &fadeout, .replace_old = &replace_old,
        .includes = includes, .hides = hides, .get_traits = get_traits, .describe = describe
    };
    if (netsnmp_mirror_loop_open(&loop) < 0)
        return -1;
    netns = netsnmp_mirror_netns_new(&loop, &settings);
    return netns ? 0 : -1;
}

int
instance_teardown(void **state)
{
    heap.fail_one_in = 0;
    release_jobs();
    netsnmp_mirror_workers_collect(loop.workers);
    netsnmp_mirror_netns_free(netns);
    assert_null(loop.timers);
    assert_int_equal(kernel.open_sockets, 0);
    assert_true(netsnmp_mirror_loop_close(&loop));
    return unit_teardown(state);
}

void
apply_message(void)
{
    netsnmp_mirror_parsed *news = NETSNMP_REMOVE_CONST(netsnmp_mirror_parsed *, parsed());

    assert_non_null(news);
    while (netsnmp_mirror_apply(netns, &news->event) < 0)
        assert_true(heap.fail_one_in);
    /* The routes hear of links too. */
    if (news->event.store == NETSNMP_MIRROR_LINKS) {
        news->event.store = NETSNMP_MIRROR_ROUTES;
        netsnmp_mirror_apply(netns, &news->event);
    }
}

void
apply_link(unsigned type, int if_index, const char *name, unsigned flags)
{
    begin_link(type, if_index, name)->ifi_flags = flags;
    apply_message();
}

void
load_store(int store)
{
    uint64_t        deadline = fake_clock.now + SECONDS(1);

    if (!netns->channels->sock)
        assert_int_equal(netsnmp_mirror_pump_open(netns), 0);
    while (netsnmp_mirror_need(netns, NETSNMP_MIRROR_BIT(store), 0) != 1) {
        assert_true(fake_clock.now < deadline);
        netsnmp_mirror_loop_run(&loop, deadline);
    }
}

netsnmp_mirror_query
new_query(void)
{
    uint64_t        now = netsnmp_mirror_now();

    return (netsnmp_mirror_query) {
        .netns = netns, .now = now, .deadlines.began = now, .may_wait = 1,
        .deadlines.longest = NETSNMP_MIRROR_LOAD_WAIT, .max_age = SECONDS(3)
    };
}

/* Returns NULL if there is no value, and else moves the index to it. */
static const netsnmp_variable_list *
ask(const netsnmp_mirror_table *table, oid column, int mode, model_row *at)
{
    static netsnmp_variable_list var;
    netsnmp_agent_request_info reqinfo = { .mode = mode };
    netsnmp_request_info request = { .requestvb = &var, .agent_req_info = &reqinfo };
    netsnmp_mirror_query query = new_query();
    size_t          start = table->entry_length + 1;
    oid             name[MAX_OID_LEN];
    netsnmp_handler_registration reginfo = { .rootoid = name, .rootoid_len = start };

    memcpy(name, table->entry, table->entry_length * sizeof(oid));
    name[start - 1] = column;
    memcpy(name + start, at->id, at->length * sizeof(oid));
    snmp_set_var_objid(&var, name, start + at->length);
    snmp_set_var_typed_value(&var, ASN_NULL, NULL, 0);
    query.rows = table->rows ? netsnmp_mirror_follow(netns, table->rows, NULL) : NULL;
    netsnmp_mirror_answer(&query, table, &reginfo, &reqinfo, &request);
    assert_int_equal(request.status, 0);
    assert_int_equal(query.wait_until, 0);
    if (var.type == ASN_NULL || var.type == SNMP_NOSUCHINSTANCE)
        return NULL;
    at->length = var.name_length - start;
    memcpy(at->id, var.name + start, at->length * sizeof(oid));
    return &var;
}

const char     *
walk(const netsnmp_mirror_table *table, oid column)
{
    static char     text[1024];
    const netsnmp_variable_list *var;
    FILE           *out = fmemopen(text, sizeof(text), "w");
    model_row       at = { 0 };
    size_t          i;

    text[0] = '\0';
    while ((var = ask(table, column, MODE_GETNEXT, &at)) != NULL) {
        for (i = 0; i < at.length; i++)
            fprintf(out, "%s%lu", i ? "." : ftell(out) ? " " : "", (unsigned long) at.id[i]);
        if (var->type == ASN_OCTET_STR)
            fprintf(out, "=%.*s", (int) var->val_len, (const char *) var->val.string);
        else
            fprintf(out, "=%ld", *var->val.integer);
    }
    fclose(out);
    return text;
}

void
expect_row(long value, unsigned precedence, const char *format, ...)
{
    model_row      *row = &rows[row_count++];
    char            text[256], *at = text;
    va_list         arguments;

    assert_true(row_count < COUNT_OF(rows));
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    *row = (model_row) { .value = value, .precedence = precedence };
    do
        row->id[row->length++] = strtoul(at, &at, 10);
    while (*at++);
}

const char     *
inet_index(const char *address, unsigned prefix_length)
{
    static char     texts[4][80];
    static unsigned turn;
    char           *text = texts[turn++ % 4], *at = text;
    unsigned        size, i;
    uint8_t         bytes[16];

    if (!address)
        return "0.0";
    size = strchr(address, ':') ? 16 : 4;
    assert_int_equal(inet_pton(size == 4 ? AF_INET : AF_INET6, address, bytes), 1);
    at += sprintf(at, "%d.%u", size == 4 ? 1 : 2, size);
    for (i = prefix_length; i < 8 * size; i++)
        bytes[i / 8] &= ~(0x80 >> i % 8);
    for (i = 0; i < size; i++)
        at += sprintf(at, ".%u", bytes[i]);
    return text;
}

static int
by_index(const model_row *one, const model_row *other)
{
    return snmp_oid_compare(one->id, one->length, other->id, other->length);
}

static int
by_index_and_precedence(const void *one, const void *other)
{
    const model_row *a = one, *b = other;

    return by_index(a, b) ? by_index(a, b) : (int) (a->precedence - b->precedence);
}

size_t
count_expected(void)
{
    size_t          count = 0, i;

    qsort(rows, row_count, sizeof(*rows), by_index_and_precedence);
    for (i = 0; i < row_count; i++)
        if (!count || by_index(&rows[i], &rows[count - 1]))
            rows[count++] = rows[i];
    row_count = 0;
    return count;
}

static void
assert_answer(const netsnmp_mirror_table *table, oid column, int mode, model_row at,
              const model_row *row)
{
    const netsnmp_variable_list *var = ask(table, column, mode, &at);

    assert_int_equal(var != NULL, row != NULL);
    if (!var || !row)
        return;
    assert_int_equal(at.length, row->length);
    assert_memory_equal(at.id, row->id, at.length * sizeof(oid));
    if (row->value != ANY_VALUE)
        assert_int_equal(*var->val.integer, row->value);
}

/* Changes, cuts or extends an index. */
static model_row
disturbed(model_row at)
{
    static const oid edges[] = { 0, 1, 2, 3, 4, 5, 16, 254, 255, 256, 0xffffffff };

    if (random_below(3))
        at.id[random_below(at.length)] = edges[random_below(COUNT_OF(edges))];
    if (random_below(3) == 0)
        at.length = random_below(at.length);
    if (random_below(3) == 0)
        at.id[at.length++] = edges[random_below(COUNT_OF(edges))];
    return at;
}

size_t
assert_expected(const netsnmp_mirror_table *table, oid column)
{
    const model_row *end = rows + count_expected(), *row, *next;
    model_row       at = { 0 };

    for (row = rows; row < end; at = *row++) {
        model_row       near = disturbed(*row);

        assert_answer(table, column, MODE_GETNEXT, at, row);
        for (next = rows; next < end && by_index(next, &near) <= 0; next++)
            continue;
        assert_answer(table, column, MODE_GETNEXT, near, next < end ? next : NULL);
        assert_answer(table, column, MODE_GET, near,
                      next > rows && by_index(next - 1, &near) == 0 ? next - 1 : NULL);
    }
    assert_answer(table, column, MODE_GETNEXT, at, NULL);
    return (size_t) (end - rows);
}
