#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "agent_global_vars.h"
#include "iquery_async.h"

/* The agent answers by its own deadlines.  This is for a request that it has dropped. */
#define TIMEOUT_SECONDS 600

typedef struct query_s {
    netsnmp_session *session;
    netsnmp_iquery_step steps[NETSNMP_IQUERY_MOST_STEPS];
    int             count, step;
    netsnmp_variable_list *found, *last_found;  /* by the walk under way */
    Netsnmp_Iquery_Done *done;
    struct query_s *next;
} query;

/* An owner has one request under way at a time, which bounds the pipe to the agent. */
typedef struct queue_s {
    void           *owner;
    query          *first, **end;
    struct queue_s *next;
} queue;

static queue   *queues;

static void     advance(queue *self);

netsnmp_variable_list *
netsnmp_iquery_varbind(const oid *name, size_t length)
{
    netsnmp_variable_list *var = SNMP_MALLOC_TYPEDEF(netsnmp_variable_list);

    if (var) {
        snmp_set_var_objid(var, name, length);
        NETSNMP_IQUERY_ASK(var);
    }
    return var;
}

static netsnmp_variable_list *
first_asked(netsnmp_variable_list *var)
{
    while (var && !var->index)
        var = var->next_variable;
    return var;
}

static void
end_step(query *self, int status)
{
    netsnmp_iquery_step *step = &self->steps[self->step++];
    netsnmp_variable_list *var;

    if (self->found) {
        snmp_free_varbind(step->vars);
        step->vars = self->found;
        self->found = self->last_found = NULL;
    }
    for (var = step->vars; var; var = var->next_variable)
        var->index = 0;
    step->status = status;
}

static void
take_next(query *self, netsnmp_variable_list *answer)
{
    const netsnmp_variable_list *root = self->steps[self->step].vars;
    netsnmp_variable_list *copy;

    if (!answer || answer->type == SNMP_ENDOFMIBVIEW || answer->type == SNMP_NOSUCHOBJECT ||
        answer->type == SNMP_NOSUCHINSTANCE ||
        snmp_oidtree_compare(root->name, root->name_length, answer->name, answer->name_length)) {
        end_step(self, SNMP_ERR_NOERROR);
    } else if ((copy = snmp_clone_varbind(answer)) == NULL) {
        end_step(self, SNMP_ERR_GENERR);
    } else {
        *(self->found ? &self->last_found->next_variable : &self->found) = copy;
        self->last_found = copy;
    }
}

static void
take_values(query *self, const netsnmp_variable_list *answer)
{
    netsnmp_variable_list *var = first_asked(self->steps[self->step].vars);

    for (; var && answer; var = first_asked(var->next_variable), answer = answer->next_variable)
        if (snmp_set_var_typed_value(var, answer->type, answer->val.string, answer->val_len))
            break;
    end_step(self, var ? SNMP_ERR_GENERR : SNMP_ERR_NOERROR);
}

/* A GET is tried again without the varbind that failed, if it has others. */
static void
take_error(query *self, const netsnmp_pdu *pdu)
{
    const netsnmp_iquery_step *step = &self->steps[self->step];
    netsnmp_variable_list *var = first_asked(step->vars);
    long            position;

    for (position = 1; var && position != pdu->errindex; position++)
        var = first_asked(var->next_variable);
    if (var)
        var->index = 0;
    if (!var || step->command != SNMP_MSG_GET || !first_asked(step->vars))
        end_step(self, (int) pdu->errstat);
}

static int
receive(int operation, netsnmp_session *session, int reqid, netsnmp_pdu *pdu, void *context)
{
    query          *self = ((queue *) context)->first;

    (void) session, (void) reqid;
    if (operation == NETSNMP_CALLBACK_OP_TIMED_OUT)
        end_step(self, -STAT_TIMEOUT);
    else if (operation != NETSNMP_CALLBACK_OP_RECEIVED_MESSAGE)
        return 1;
    else if (pdu->errstat != SNMP_ERR_NOERROR)
        take_error(self, pdu);
    else if (self->steps[self->step].command == NETSNMP_IQUERY_WALK)
        take_next(self, pdu->variables);
    else
        take_values(self, pdu->variables);
    advance(context);
    return 1;
}

/* NULL when out of memory. */
static netsnmp_pdu *
next_request(const query *self)
{
    const netsnmp_iquery_step *step = &self->steps[self->step];
    int             is_walk = step->command == NETSNMP_IQUERY_WALK;
    netsnmp_pdu    *pdu = snmp_pdu_create(is_walk ? (int) SNMP_MSG_GETNEXT : step->command);
    netsnmp_variable_list *var = self->found ? self->last_found : first_asked(step->vars);

    if (!pdu)
        return NULL;
    pdu->flags |= UCD_MSG_FLAG_PDU_TIMEOUT;
    pdu->time = TIMEOUT_SECONDS;
    for (; var; var = first_asked(var->next_variable))
        if (!(is_walk || step->command == SNMP_MSG_GET ?
              snmp_add_null_var(pdu, var->name, var->name_length) :
              snmp_pdu_add_variable(pdu, var->name, var->name_length, var->type,
                                    var->val.string, var->val_len))) {
            snmp_free_pdu(pdu);
            return NULL;
        }
    return pdu;
}

/* Returns 1 if a request is under way, and 0 if the step has ended. */
static int
send_request(queue *from)
{
    query          *self = from->first;
    netsnmp_variable_list *vars = self->steps[self->step].vars;
    netsnmp_pdu    *pdu;

    if (!first_asked(vars)) {
        end_step(self, vars ? SNMP_ERR_NOERROR : SNMP_ERR_GENERR);
        return 0;
    }
    pdu = self->session && netsnmp_running ? next_request(self) : NULL;
    if (pdu && snmp_async_send(self->session, pdu, receive, from))
        return 1;
    snmp_free_pdu(pdu);
    end_step(self, SNMP_ERR_GENERR);
    return 0;
}

/* Goes on until it must wait for an answer.  With its last query the queue is freed. */
static void
advance(queue *self)
{
    queue         **at;
    query          *first;

    while ((first = self->first) != NULL) {
        while (first->step < first->count)
            if (send_request(self))
                return;
        /* At the agent's end, queries time out as their sessions are closed. */
        if (first->done && netsnmp_running)
            first->done(self->owner, first->steps);
        while (first->count)
            snmp_free_varbind(first->steps[--first->count].vars);
        self->first = first->next;
        free(first);
    }
    for (at = &queues; *at != self; at = &(*at)->next)
        continue;
    *at = self->next;
    free(self);
}

static queue   *
queue_of(const void *owner)
{
    queue          *self = queues;

    while (self && self->owner != owner)
        self = self->next;
    return self;
}

void
netsnmp_iquery_start(void *owner, netsnmp_session *session, const netsnmp_iquery_step *steps,
                     int count, Netsnmp_Iquery_Done *done)
{
    query          *made = SNMP_MALLOC_TYPEDEF(query);
    queue          *self = queue_of(owner);

    if (made && !self && (self = SNMP_MALLOC_TYPEDEF(queue)) != NULL) {
        self->owner = owner;
        self->end = &self->first;
        self->next = queues;
        queues = self;
    }
    if (!made || !self) {
        snmp_log(LOG_ERR, "out of memory for an internal query\n");
        while (count)
            snmp_free_varbind(steps[--count].vars);
        free(made);
        return;
    }
    made->session = session ? session : netsnmp_query_get_default_session_unchecked();
    memcpy(made->steps, steps, count * sizeof(*steps));
    made->count = count;
    made->done = done;
    *self->end = made;
    self->end = &made->next;
    if (self->first == made)
        advance(self);
}

int
netsnmp_iquery_is_busy(const void *owner)
{
    return queue_of(owner) != NULL;
}

void
netsnmp_iquery_disown(const void *owner)
{
    queue          *self = queue_of(owner);

    if (self)
        self->owner = NULL;
}
