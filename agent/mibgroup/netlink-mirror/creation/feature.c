/*
 * nsContextRowStatus, through which a manager creates and destroys named namespaces.
 * The opener is asked whether it would, before anything changes.  Creating can be undone,
 * so it is the action; destroying cannot, so it waits for the commit.
 */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>
#include <limits.h>

#include "netlink-mirror/contexts/extension.h"
#include "netlink-mirror/contexts/tables.h"
#include "netlink-mirror/module.h"
#include "netlink-mirror/stock/words.h"
#include "opener/creation.h"

#define COLUMN_ROW_STATUS 9

/* The agent runs one SET of it at a time, so one job is enough. */
typedef struct control {
    netsnmp_mirror_served served;
    netsnmp_mirror_job job;
    netsnmp_mirror_opener *opener;
    netsnmp_mirror_opener_request request;
    int             result;
    uint64_t        ended;

    /* Of the SET under way. */
    int             asked_in;   /* the phase that the job belongs to, or -1 */
    int             has_created;
} control;

static unsigned wanted, granted;        /* the maximum as read, and as the opener has it */
static netsnmp_handler_registration *registered;

static const oid entry[] = { NETSNMP_MIRROR_CONTEXT_ENTRY };

static int
get_status(netsnmp_mirror_query *query, const void *row, oid column, netsnmp_variable_list *var)
{
    (void) query, (void) row, (void) column;
    return netsnmp_mirror_set_integer(var, RS_ACTIVE);
}

static const netsnmp_mirror_table status_column = {
    .name = "nsContextRowStatus",
    .entry = entry,
    .entry_length = OID_LENGTH(entry),
    .columns = NETSNMP_MIRROR_COLUMN(COLUMN_ROW_STATUS),
    .seek = netsnmp_mirror_seek_context,
    .get_column = get_status
};

#ifndef NETSNMP_NO_WRITE_SUPPORT
/* Returns 0 for an index that is no name. */
static int
name_in(const netsnmp_variable_list *var, char name[NETSNMP_MIRROR_LONGEST_CONTEXT + 1])
{
    size_t          i, start = OID_LENGTH(entry) + 2;

    if (var->name_length < start || var->name[start - 1] != var->name_length - start ||
        var->name[start - 1] > NETSNMP_MIRROR_LONGEST_CONTEXT)
        return 0;
    for (i = start; i < var->name_length; i++) {
        if (var->name[i] == 0 || var->name[i] > UCHAR_MAX)
            return 0;
        name[i - start] = (char) var->name[i];
    }
    name[i - start] = '\0';
    return 1;
}

static void
run_job(void *context)
{
    control        *self = context;

    self->result = netsnmp_mirror_opener_ask(self->opener, &self->request);
}

static void
end_job(void *context)
{
    control        *self = context;
    const char     *what =
        self->request.operation == NETSNMP_MIRROR_CREATE_NAMESPACE ? "create" : "destroy";

    self->ended = netsnmp_mirror_now();
    if (self->result < 0)
        snmp_log(LOG_WARNING, "netlink mirror: cannot %s namespace %s: %s\n", what,
                 self->request.where.name,
                 self->result == -EMLINK ? "netlinkCreateNamespaces allows no more" :
                 self->result == -EEXIST ? "that name is not one to create or destroy" :
                 strerror(-self->result));
    else if (!(self->request.argument & NETSNMP_MIRROR_ONLY_CHECK))
        snmp_log(LOG_NOTICE, "netlink mirror: a SET has us %s namespace %s\n", what,
                 self->request.where.name);
    netsnmp_mirror_progress(self->served.netns);
}

/* Returns the opener's result, unless the query waits. */
static int
ask(control *self, netsnmp_mirror_query *query, int phase, unsigned operation, const char *name)
{
    if (!self->job.pending && self->asked_in != phase) {
        memset(&self->request, 0, sizeof(self->request));
        self->request.operation = operation;
        self->request.argument = phase == MODE_SET_RESERVE2 ? NETSNMP_MIRROR_ONLY_CHECK : 0;
        strlcpy(self->request.where.name, name, sizeof(self->request.where.name));
        self->asked_in = phase;
        self->opener = netsnmp_mirror_directory_of(self->served.netns)->opener;
        self->job = NETSNMP_MIRROR_JOB(run_job, end_job, self);
        netsnmp_mirror_submit(self->served.netns, &self->job);
    }
    if (!self->job.pending)
        return self->result;
    netsnmp_mirror_wait_for_load(query);
    return -ETIMEDOUT;
}

static int
begin_set(control *self, const netsnmp_mirror_call *call)
{
    const netsnmp_variable_list *var = call->requests->requestvb;
    char            name[NETSNMP_MIRROR_LONGEST_CONTEXT + 1];
    int             rc = netsnmp_check_vb_int(var);
    netsnmp_mirror_principal writer;

    if (rc != SNMP_ERR_NOERROR)
        return rc;
    if (*var->val.integer != RS_CREATEANDGO && *var->val.integer != RS_DESTROY &&
        *var->val.integer != RS_ACTIVE)
        return SNMP_ERR_WRONGVALUE;
    if (!name_in(var, name))
        return SNMP_ERR_NOCREATION;
    netsnmp_mirror_principal_of(&writer, call->reqinfo->asp->pdu);
    if (!netsnmp_mirror_principal_may(&writer, VACM_VIEW_WRITE, name))
        return SNMP_ERR_NOACCESS;
    /* Of two rows, the first might be destroyed for good when the second fails. */
    if (call->requests->next)
        return SNMP_ERR_RESOURCEUNAVAILABLE;
    self->asked_in = -1;
    self->has_created = 0;
    return SNMP_ERR_NOERROR;
}

static int
check(control *self, netsnmp_mirror_query *query, long status, const char *name)
{
    netsnmp_mirror_directory *directory = netsnmp_mirror_directory_of(query->netns);
    const netsnmp_mirror_context *context;
    int             rc;

    if (!netsnmp_mirror_directory_await(directory, query,
                                        SNMP_MIN(directory->changed_at, query->deadlines.began)))
        return SNMP_ERR_RESOURCEUNAVAILABLE;
    context = netsnmp_mirror_context_named(directory, name);
    if (status == RS_ACTIVE)
        return context ? SNMP_ERR_NOERROR : SNMP_ERR_INCONSISTENTVALUE;
    if (!netsnmp_mirror_is_fit_for_creation(name))
        return context ? SNMP_ERR_INCONSISTENTVALUE : SNMP_ERR_NOCREATION;
    if (context ? context->kind == NETSNMP_MIRROR_VRF : netsnmp_subtree_find_first(name) != NULL)
        return SNMP_ERR_INCONSISTENTVALUE;
    rc = ask(self, query, MODE_SET_RESERVE2, status == RS_DESTROY ?
             NETSNMP_MIRROR_DESTROY_NAMESPACE : NETSNMP_MIRROR_CREATE_NAMESPACE, name);
    return rc == 0 ? SNMP_ERR_NOERROR :
        rc == -EEXIST ? SNMP_ERR_INCONSISTENTVALUE : SNMP_ERR_RESOURCEUNAVAILABLE;
}

/* So that the manager finds what it asked for, as soon as it has the answer. */
static int
commit(control *self, netsnmp_mirror_query *query, long status, const char *name)
{
    if (status == RS_DESTROY &&
        ask(self, query, MODE_SET_COMMIT, NETSNMP_MIRROR_DESTROY_NAMESPACE, name) < 0)
        return SNMP_ERR_COMMITFAILED;
    if (status != RS_ACTIVE)
        netsnmp_mirror_directory_await(netsnmp_mirror_directory_of(query->netns), query,
                                       self->ended);
    return SNMP_ERR_NOERROR;
}

static int
run_phase(control *self, netsnmp_mirror_query *query, int phase, const netsnmp_variable_list *var)
{
    char            name[NETSNMP_MIRROR_LONGEST_CONTEXT + 1];
    long            status = *var->val.integer;
    int             rc;

    if (!name_in(var, name))
        return SNMP_ERR_NOCREATION;
    if (phase == MODE_SET_RESERVE2)
        return check(self, query, status, name);
    if (phase == MODE_SET_COMMIT)
        return commit(self, query, status, name);
    if (phase == MODE_SET_ACTION && status == RS_CREATEANDGO) {
        rc = ask(self, query, phase, NETSNMP_MIRROR_CREATE_NAMESPACE, name);
        self->has_created = rc == 0 || (rc == -ETIMEDOUT && self->asked_in == phase);
        return rc < 0 ? SNMP_ERR_COMMITFAILED : SNMP_ERR_NOERROR;
    }
    if (phase == MODE_SET_UNDO && self->has_created &&
        ask(self, query, phase, NETSNMP_MIRROR_DESTROY_NAMESPACE, name) < 0)
        return SNMP_ERR_UNDOFAILED;
    return SNMP_ERR_NOERROR;
}

static void
attempt_set(netsnmp_mirror_query *query, const netsnmp_mirror_call *call)
{
    int             rc = run_phase(call->handler->myvoid, query, call->reqinfo->mode,
                                   call->requests->requestvb);

    if (query->wait_until)
        return;
    call->requests->delegated = 0;
    if (rc != SNMP_ERR_NOERROR)
        netsnmp_request_set_error(call->requests, rc);
}

static int
handle(netsnmp_mib_handler *handler, netsnmp_handler_registration *reginfo,
       netsnmp_agent_request_info *reqinfo, netsnmp_request_info *requests)
{
    const netsnmp_mirror_call call = { handler, reginfo, reqinfo, requests, attempt_set };
    int             rc = reqinfo->mode == MODE_SET_RESERVE1 ? begin_set(handler->myvoid, &call) : 0;

    if (rc != SNMP_ERR_NOERROR)
        netsnmp_request_set_error(requests, rc);
    if (MODE_IS_SET(reqinfo->mode)) {
        if (reqinfo->mode != MODE_SET_RESERVE1 && reqinfo->mode != MODE_SET_FREE)
            netsnmp_mirror_serve_call(&call);
        return SNMP_ERR_NOERROR;
    }
    return netsnmp_mirror_read(handler, reginfo, reqinfo, requests);
}
#else
#define handle netsnmp_mirror_read
#endif                          /* NETSNMP_NO_WRITE_SUPPORT */

static void
plant(netsnmp_mirror_trees *trees)
{
    static control  self = { .served = { .table = &status_column } };

    registered = netsnmp_mirror_registration(&status_column, status_column.columns, handle);
    if (!registered)
        return;
    self.served.netns = trees->directory->follower.netns;
    self.served.parking = trees->parking;
    self.served.choose = netsnmp_mirror_note_reader;
    registered->handler->myvoid = &self;
    registered->handler->flags |= MIB_HANDLER_OWN_STATE;
    if (trees->directory->options.named && wanted && granted)
        registered->modes = HANDLER_CAN_RWRITE;
    if (netsnmp_register_handler(registered) != MIB_REGISTERED_OK)
        registered = NULL;
}

static void
parse(const char *token, char *line)
{
    char            word[32];
    unsigned long   most;

    netsnmp_mirror_only_word(line, word, sizeof(word));
    most = netsnmp_mirror_count_in(word, NETSNMP_MIRROR_MAX_NAMESPACES);
    if (most || netsnmp_mirror_boolean_of(word) == 0)
        wanted = (unsigned) most;
    else
        netsnmp_config_error("%s takes no or a number of namespaces up to %d, not \"%s\"", token,
                             NETSNMP_MIRROR_MAX_NAMESPACES, line);
}

static void
claim(netsnmp_mirror_opener_rights *rights)
{
    rights->creations = granted = wanted;
    rights->change = netsnmp_mirror_change_namespace;
}

static void
setup(void)
{
    static netsnmp_mirror_context_extension extension = { .claim = claim, .plant = plant };

    netsnmp_mirror_extend_contexts(&extension);
}

static void
before_config(void)
{
    if (registered)
        netsnmp_unregister_handler(registered);
    registered = NULL;
    wanted = 0;
}

static void
configure(int is_start)
{
    if (wanted && !netsnmp_mirror_wants_namespaces())
        snmp_log(LOG_WARNING, "netlink mirror: netlinkCreateNamespaces has no effect without "
                 "netlinkNamespaces\n");
    else if (wanted && wanted != granted && !is_start)
        snmp_log(LOG_WARNING, "netlink mirror: netlinkCreateNamespaces %u takes effect at the "
                 "next restart\n", wanted);
}

const netsnmp_mirror_feature netsnmp_mirror_creation_feature = {
    .name = "mirror_contexts",
    .directives = (const netsnmp_mirror_directive[]) {
        { .token = "netlinkCreateNamespaces", .usage = "no|MAXIMUM", .parse = parse },
        { 0 }
    },
    .setup = setup,
    .before_config = before_config,
    .configure = configure
};
