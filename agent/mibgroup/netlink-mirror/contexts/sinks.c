#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-features.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "context_hooks.h"

#include "names.h"
#include "sinks.h"

netsnmp_feature_require(send_v3trap);

#define CONTEXT_MIB 1, 3, 6, 1, 4, 1, 8072, 9999, 1161, 20
enum { LINK_DOWN = 1, LINK_UP };
enum { OBJECT_CONTEXT = 3, OBJECT_IF_INDEX = 5, OBJECT_ADMIN_STATUS, OBJECT_OPER_STATUS };

typedef struct pattern {
    netsnmp_mirror_context_name stem;
    uint8_t         is_prefix;
} pattern;

typedef struct sink {
    pattern         contexts;
    long            id;         /* of its session; the key ends with this */
    netsnmp_session *session;
    int             pdu_type;
} sink;

/*
 * Making them
 */

typedef struct newcomer {
    netsnmp_mirror_sinks *sinks;
    sink            made;
} newcomer;

static int
take_sink(void *taker, netsnmp_session *session, int pdu_type)
{
    newcomer       *self = taker;
    netsnmp_btree **all = &self->sinks->by_context;
    sink           *kept;

    self->made.id = session->sessid;
    if (!*all)
        *all = netsnmp_btree_create(sizeof(sink), offsetof(sink, session));
    kept = *all ? netsnmp_btree_insert(*all, &self->made, NULL) : NULL;
    if (!kept) {
        config_perror("out of memory");
        snmp_close(session);
        return 0;
    }
    kept->session = session;
    kept->pdu_type = pdu_type;
    return 1;
}

void
netsnmp_mirror_sinks_parse(netsnmp_mirror_sinks *self, const char *token, char *line)
{
    static const struct {
        const char     *token;
        void            (*parse)(const char *token, char *line);
    } directives[] = {
#ifndef NETSNMP_DISABLE_SNMPV1
        { "trapsink", snmpd_parse_config_trapsink },
#endif
#ifndef NETSNMP_DISABLE_SNMPV2C
        { "trap2sink", snmpd_parse_config_trap2sink },
        { "informsink", snmpd_parse_config_informsink },
#endif
        { "trapsess", snmpd_parse_config_trapsess },
        { NULL, NULL }
    };
    char            word[SPRINT_MAX_LEN], kind[32] = "";
    char           *rest = copy_nword(copy_nword(line, word, sizeof(word)), kind, sizeof(kind));
    size_t          i = 0, stem = netsnmp_context_stem(word);
    newcomer        next;

    while (directives[i].token && strcasecmp(kind, directives[i].token) != 0)
        i++;
    if (!directives[i].token || !rest || !*word) {
        netsnmp_config_error("%s takes " NETSNMP_MIRROR_SINK_USAGE, token);
        return;
    }
    memset(&next, 0, sizeof(next));
    next.sinks = self;
    next.made.contexts.is_prefix = word[stem] != '\0';
    word[stem] = '\0';
    if (!netsnmp_mirror_could_be_name(word) ||
        !netsnmp_mirror_name_as_is(&next.made.contexts.stem, word)) {
        netsnmp_config_error("%s takes a context's name, a prefix with * or *, not \"%s\"", token,
                             word);
        return;
    }
    netsnmp_context_hooks.sink_taker = &next;
    netsnmp_context_hooks.take_sink = take_sink;
    directives[i].parse(directives[i].token, rest);
    netsnmp_context_hooks.take_sink = NULL;
    netsnmp_context_hooks.sink_taker = NULL;
}

/* The library frees a session whose stream has ended, and all of them at its shutdown. */
static int
is_open(const sink *self)
{
    return snmp_sess_pointer(self->session) && self->session->sessid == self->id;
}

void
netsnmp_mirror_sinks_clear(netsnmp_mirror_sinks *self)
{
    netsnmp_btree_cursor cursor;
    const sink     *each = self->by_context ?
        netsnmp_btree_seek(self->by_context, NULL, &cursor) : NULL;

    for (; each; each = netsnmp_btree_next(&cursor))
        if (is_open(each))
            snmp_close(each->session);
    netsnmp_btree_free(self->by_context);
    self->by_context = NULL;
}

/*
 * Sending
 */

typedef struct notification {
    const netsnmp_mirror_sinks *sinks;
    const char     *context;
    netsnmp_pdu    *v1, *v2;    /* NULL to count the sinks only */
} notification;

static void
send_to(const sink *receiver, const notification *what)
{
    netsnmp_pdu    *pdu = receiver->pdu_type == SNMP_MSG_TRAP ? what->v1 : what->v2;

    if (!pdu || !is_open(receiver))
        return;
    pdu->command = receiver->pdu_type;
    send_trap_to_sess(receiver->session, pdu);
}

/* Returns the number of sinks with just that pattern. */
static size_t
send_by_pattern(const notification *what, size_t length, int is_prefix)
{
    netsnmp_btree_cursor cursor;
    const sink     *each;
    sink            first;
    size_t          count = 0;

    memset(&first, 0, sizeof(first));
    first.contexts.stem.length = (uint8_t) length;
    memcpy(first.contexts.stem.text, what->context, length);
    first.contexts.is_prefix = (uint8_t) is_prefix;
    for (each = netsnmp_btree_seek(what->sinks->by_context, &first, &cursor);
         each && memcmp(&each->contexts, &first.contexts, sizeof(pattern)) == 0;
         each = netsnmp_btree_next(&cursor), count++)
        send_to(each, what);
    return count;
}

static size_t
send_to_all(const notification *what)
{
    size_t          i, count, length = strlen(what->context);

    if (!what->sinks->by_context)
        return 0;
    count = send_by_pattern(what, length, 0);
    for (i = 0; i <= length; i++)
        count += send_by_pattern(what, i, 1);
    return count;
}

int
netsnmp_mirror_sinks_want(const netsnmp_mirror_sinks *self, const char *context)
{
    const notification none = { .sinks = self, .context = context };

    return send_to_all(&none) > 0;
}

static int
take_trap(void *taker, netsnmp_pdu *v1, netsnmp_pdu *v2)
{
    notification   *what = taker;

    /* The agent may have a trap of its own to send while an inform finds its engine. */
    netsnmp_context_hooks.take_trap = NULL;
    what->v1 = v1;
    what->v2 = v2;
    send_to_all(what);
    snmp_free_pdu(v1);
    snmp_free_pdu(v2);
    return 0;
}

static int
add_object(netsnmp_variable_list **vars, oid object, u_char type, const void *value, size_t size)
{
    const oid       name[] = { CONTEXT_MIB, object, 0 };

    return snmp_varlist_add_variable(vars, name, OID_LENGTH(name), type, value, size) != NULL;
}

/* Nothing in it is IF-MIB's, which a receiver would take for a link of the host. */
void
netsnmp_mirror_sinks_tell(const netsnmp_mirror_sinks *self, const char *context,
                          const netsnmp_mirror_link_change *change)
{
    static const oid trap_oid[] = { 1, 3, 6, 1, 6, 3, 1, 1, 4, 1, 0 };
    const oid       trap[] = { CONTEXT_MIB, 0, change->is_up ? LINK_UP : LINK_DOWN };
    notification    what = { .sinks = self, .context = context };
    netsnmp_variable_list *vars = NULL;

    if (snmp_varlist_add_variable(&vars, trap_oid, OID_LENGTH(trap_oid), ASN_OBJECT_ID, trap,
                                  sizeof(trap)) &&
        add_object(&vars, OBJECT_CONTEXT, ASN_OCTET_STR, context, strlen(context)) &&
        add_object(&vars, OBJECT_IF_INDEX, ASN_INTEGER, &change->if_index, sizeof(long)) &&
        add_object(&vars, OBJECT_ADMIN_STATUS, ASN_INTEGER, &change->admin_status, sizeof(long)) &&
        add_object(&vars, OBJECT_OPER_STATUS, ASN_INTEGER, &change->oper_status, sizeof(long))) {
        netsnmp_context_hooks.trap_taker = &what;
        netsnmp_context_hooks.take_trap = take_trap;
        send_v3trap(vars, context);
        netsnmp_context_hooks.take_trap = NULL;
        netsnmp_context_hooks.trap_taker = NULL;
    }
    snmp_free_varbind(vars);
}
