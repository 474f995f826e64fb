#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/lcd_time.h>
#include <net-snmp/library/snmp_secmod.h>

#include <errno.h>

#include "peer_requests.h"
#include "stream_backlog.h"

/* The library searches a session's requests at each turn of the main loop. */
#define MOST_UNDER_WAY 128
/* The agent does the same with those of its managers. */
#define MOST_MANAGERS_WAITING 1024
/* Room for a burst of 10,000 informs about links. */
#define MOST_BYTES_HELD ((size_t) 80 << 20)

typedef struct peer {
    struct peer    *next;
    netsnmp_session *session;
    void           *sessp;
    struct request *first_held, **end;
    unsigned        held, under_way;
    size_t          bytes_held;
    double          last_answer;
    int             is_discovering, is_closing;
    int             half_of_report;
    /* A failure to send is told to the callback too, before the call returns. */
    const void     *sending;
    unsigned        depth;      /* of calls that use it, since callbacks send too */
} peer;

typedef struct request {
    struct request *next;
    peer           *peer;
    netsnmp_pdu    *pdu;
    netsnmp_callback callback;
    void           *magic;
    size_t          bytes;
    double          arrival;
    int             half_of_report;
} request;

static const oid engine_id_object[] = { 1, 3, 6, 1, 6, 3, 10, 2, 1, 1, 0 };

static peer    *peers;

static void     send_held(peer *self);

static double
now(void)
{
    struct timeval  time;

    netsnmp_get_monotonic_clock(&time);
    return (double) time.tv_sec + (double) time.tv_usec / 1e6;
}

static peer    *
peer_of(const netsnmp_session *session)
{
    peer           *each = peers;

    while (each && each->session != session)
        each = each->next;
    return each;
}

/* Ends a call that has raised the depth.  A peer lasts only while it has requests. */
static void
leave(peer *self)
{
    peer          **at = &peers;

    if (self->depth == 1)
        send_held(self);
    if (--self->depth || self->held || self->under_way || self->is_discovering)
        return;
    while (*at != self)
        at = &(*at)->next;
    *at = self->next;
    free(self);
}

static request *
take_held(peer *self)
{
    request        *first = self->first_held;

    self->first_held = first->next;
    if (!self->first_held)
        self->end = &self->first_held;
    self->held--;
    self->bytes_held -= first->bytes;
    return first;
}

static void
discard(request *unsent)
{
    snmp_free_pdu(unsent->pdu);
    free(unsent);
}

static void
fail_held(peer *self, int operation, double arrived_by)
{
    while (self->held && self->first_held->arrival <= arrived_by) {
        request        *first = take_held(self);

        first->callback(operation, self->session, (int) first->pdu->reqid, first->pdu,
                        first->magic);
        discard(first);
    }
}

/* Those that would have timed out by now if they had been sent, unless the peer is just slow. */
static void
expire_held(peer *self)
{
    double          since =
        now() - (double) self->session->timeout / 1e6 * (self->session->retries + 1);

    if (self->last_answer <= since)
        fail_held(self, NETSNMP_CALLBACK_OP_TIMED_OUT, since);
}

/*
 * A report comes both as a security error and as a message, in an order that differs between
 * versions, and the request lasts until the second.  Returns the operation that stands for this
 * call: none for the first, and the message for the second.
 */
static int
join_halves(int *first_half, int operation, const netsnmp_pdu *pdu)
{
    int             earlier = *first_half;

    *first_half = 0;
    if (!pdu || pdu->command != SNMP_MSG_REPORT)
        return operation;
    if (earlier && earlier != operation)
        return NETSNMP_CALLBACK_OP_RECEIVED_MESSAGE;
    *first_half = operation;
    return 0;
}

static int
tell_sender(int operation, netsnmp_session *session, int number, netsnmp_pdu *pdu, void *magic)
{
    request        *sent = magic;
    peer           *self = sent->peer;
    int             result;

    if (self->sending == sent)
        return sent->callback(operation, session, number, pdu, sent->magic);
    if ((operation = join_halves(&sent->half_of_report, operation, pdu)) == 0)
        return 1;
    self->depth++;
    if (pdu && pdu->command == SNMP_MSG_REPORT)
        sent->callback(NETSNMP_CALLBACK_OP_SEC_ERROR, session, number, pdu, sent->magic);
    result = sent->callback(operation, session, number, pdu, sent->magic);
    if (operation == NETSNMP_CALLBACK_OP_RECEIVED_MESSAGE)
        self->last_answer = now();
    if (operation == NETSNMP_CALLBACK_OP_TIMED_OUT)
        expire_held(self);
    /* After which the library forgets the request. */
    if (operation == NETSNMP_CALLBACK_OP_TIMED_OUT ||
        operation == NETSNMP_CALLBACK_OP_SEND_FAILED ||
        (operation == NETSNMP_CALLBACK_OP_RECEIVED_MESSAGE && result == 1)) {
        self->under_way--;
        free(sent);
    }
    leave(self);
    return result;
}

static int
send_now(peer *self, netsnmp_pdu *pdu, netsnmp_callback callback, void *magic)
{
    const void     *outer = self->sending;
    int             number;

    /* As the library's own discovery leaves it, or some versions make another and wait. */
    if (self->session->securityEngineIDLen)
        self->session->flags |= SNMP_FLAGS_DONT_PROBE;
    self->sending = magic;
    number = snmp_sess_async_send(self->sessp, pdu, callback, magic);
    self->sending = outer;
    return number;
}

static int
lacks_engine_id(const netsnmp_session *session)
{
    return session->version == SNMP_VERSION_3 && !session->securityEngineIDLen &&
        (session->securityModel == SNMP_SEC_MODEL_USM ||
         session->securityModel == SNMP_SEC_MODEL_TSM);
}

/* USM's comes in a report, and TSM's as a value (RFC 5343). */
static void
learn_engine_id(peer *self, const netsnmp_pdu *pdu)
{
    const netsnmp_variable_list *var = pdu->variables;
    netsnmp_session *session = self->session;
    const struct snmp_secmod_def *model = find_sec_mod(session->securityModel);

    if (session->securityModel == SNMP_SEC_MODEL_TSM && var && var->type == ASN_OCTET_STR &&
        snmp_oid_compare(var->name, var->name_length, engine_id_object,
                         OID_LENGTH(engine_id_object)) == 0) {
        snmpv3_clone_engineID(&session->contextEngineID, &session->contextEngineIDLen,
                              var->val.string, var->val_len);
        snmpv3_clone_engineID(&session->securityEngineID, &session->securityEngineIDLen,
                              var->val.string, var->val_len);
    }
    /* Some versions of the library take it only after the callback. */
    if (pdu->command == SNMP_MSG_REPORT && !session->securityEngineIDLen) {
        snmpv3_clone_engineID(&session->securityEngineID, &session->securityEngineIDLen,
                              pdu->securityEngineID, pdu->securityEngineIDLen);
        if (!session->contextEngineIDLen)
            snmpv3_clone_engineID(&session->contextEngineID, &session->contextEngineIDLen,
                                  pdu->securityEngineID, pdu->securityEngineIDLen);
    }
    if (!session->securityEngineIDLen)
        return;
    if (session->engineBoots || session->engineTime)
        set_enginetime(session->securityEngineID, session->securityEngineIDLen,
                       session->engineBoots, session->engineTime, TRUE);
    if (model && model->post_probe_engineid)
        model->post_probe_engineid(self->sessp, session);
}

static void
report_silence(const peer *self)
{
    char           *name = netsnmp_transport_peer_string(snmp_sess_transport(self->sessp), NULL, 0);

    snmp_log(LOG_WARNING, "The peer does not give its engine ID, so requests for it fail: %s\n",
             name ? name : "");
    free(name);
}

static int
hear_of_discovery(int operation, netsnmp_session *session, int number, netsnmp_pdu *pdu,
                  void *magic)
{
    peer           *self = magic;

    (void) number;
    if (self->sending == self ||
        (operation = join_halves(&self->half_of_report, operation, pdu)) == 0)
        return 1;
    self->depth++;
    self->is_discovering = operation == NETSNMP_CALLBACK_OP_RESEND;
    if (operation == NETSNMP_CALLBACK_OP_RECEIVED_MESSAGE)
        learn_engine_id(self, pdu);
    if (!self->is_discovering && !self->is_closing && lacks_engine_id(session))
        report_silence(self);
    if (operation == NETSNMP_CALLBACK_OP_RESEND || operation == NETSNMP_CALLBACK_OP_TIMED_OUT)
        expire_held(self);
    else if (lacks_engine_id(session))
        fail_held(self, NETSNMP_CALLBACK_OP_SEND_FAILED, now());
    leave(self);
    return 1;
}

/* Returns whether it is under way. */
static int
discover(peer *self)
{
    static const u_char local_engine[] = { 0x80, 0, 0, 0, 6 };
    netsnmp_session *session = self->session;
    netsnmp_pdu    *pdu = snmp_pdu_create(SNMP_MSG_GET);

    if (pdu) {
        pdu->securityLevel = SNMP_SEC_LEVEL_NOAUTH;
        pdu->securityModel = session->securityModel;
        if (session->securityModel == SNMP_SEC_MODEL_USM) {
            pdu->securityName = strdup("");
        } else {
            snmpv3_clone_engineID(&pdu->contextEngineID, &pdu->contextEngineIDLen,
                                  NETSNMP_REMOVE_CONST(u_char *, local_engine),
                                  sizeof(local_engine));
            snmp_add_null_var(pdu, engine_id_object, OID_LENGTH(engine_id_object));
        }
        session->flags |= SNMP_FLAGS_DONT_PROBE;
        self->is_discovering = send_now(self, pdu, hear_of_discovery, self) != 0;
        session->flags &= ~SNMP_FLAGS_DONT_PROBE;
    }
    if (!self->is_discovering)
        snmp_free_pdu(pdu);
    return self->is_discovering;
}

static void
send_held(peer *self)
{
    while (self->held && !self->is_discovering &&
           (self->under_way < MOST_UNDER_WAY || self->is_closing)) {
        request        *first;

        if (lacks_engine_id(self->session)) {
            if (!discover(self))
                fail_held(self, NETSNMP_CALLBACK_OP_SEND_FAILED, now());
            continue;
        }
        first = take_held(self);
        if (send_now(self, first->pdu, tell_sender, first))
            self->under_way++;
        else
            discard(first);
    }
}

/* Returns 0 if there is no room, or the peer cannot be asked for its engine ID. */
static int
hold(peer *self, request *held)
{
    netsnmp_session *session = self->session;
    netsnmp_pdu    *pdu = held->pdu;
    const netsnmp_variable_list *var;

    for (var = pdu->variables; var; var = var->next_variable)
        held->bytes += sizeof(*var) + var->val_len;
    if (self->bytes_held + held->bytes > MOST_BYTES_HELD) {
        session->s_snmp_errno = SNMPERR_BAD_SENDTO;
        session->s_errno = ENOBUFS;
        return 0;
    }
    if (lacks_engine_id(session) && !self->is_discovering && !discover(self))
        return 0;
    /* A proxy lends the session its manager's community for one call. */
    if (!pdu->community && session->community_len &&
        (pdu->community = netsnmp_memdup(session->community, session->community_len)) != NULL)
        pdu->community_len = session->community_len;
    held->arrival = now();
    *self->end = held;
    self->end = &held->next;
    self->held++;
    self->bytes_held += held->bytes;
    return 1;
}

static peer    *
add_peer(netsnmp_session *session)
{
    void           *sessp = snmp_sess_pointer(session);
    peer           *self = sessp ? calloc(1, sizeof(*self)) : NULL;

    if (self) {
        self->session = session;
        self->sessp = sessp;
        self->end = &self->first_held;
        self->next = peers;
        peers = self;
    }
    return self;
}

int
netsnmp_peer_send(netsnmp_session *session, netsnmp_pdu *pdu, netsnmp_callback callback,
                  void *magic)
{
    peer           *self = peer_of(session);
    request        *new_request = NULL;
    int             number;

    if (netsnmp_stream_has_backlogs())
        new_request = calloc(1, sizeof(*new_request));
    if (!new_request || (self && self->is_closing) || (!self && !(self = add_peer(session)))) {
        free(new_request);
        return snmp_async_send(session, pdu, callback, magic);
    }
    new_request->peer = self;
    new_request->pdu = pdu;
    new_request->callback = callback;
    new_request->magic = magic;
    self->depth++;
    if (!self->held && self->under_way < MOST_UNDER_WAY && !lacks_engine_id(session)) {
        number = send_now(self, pdu, tell_sender, new_request);
        self->under_way += number != 0;
    } else if ((number = hold(self, new_request)) == 0) {
        callback(NETSNMP_CALLBACK_OP_SEND_FAILED, session, (int) pdu->reqid, pdu, magic);
    }
    if (!number)
        free(new_request);
    leave(self);
    return number;
}

int
netsnmp_peer_is_overloaded(netsnmp_session *session)
{
    const peer     *self = peer_of(session);

    return (self ? self->held : 0) + netsnmp_peer_unanswered(session) >= MOST_MANAGERS_WAITING;
}

void
netsnmp_peer_closing(const netsnmp_session *session)
{
    peer           *self = peer_of(session);

    if (!self)
        return;
    self->is_closing = 1;
    self->depth++;
    if (lacks_engine_id(session) || snmp_sess_transport(self->sessp)->sock < 0)
        fail_held(self, NETSNMP_CALLBACK_OP_TIMED_OUT, now());
    send_held(self);
    leave(self);
}
