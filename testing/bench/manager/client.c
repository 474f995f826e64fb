/*
 * libnetsnmp's single-session calls may run side by side, but its user-based
 * security model keeps global state.  SNMPv3 sessions therefore take turns in
 * the library, and wait for their answers outside it.
 */

#include "client.h"

#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LONGEST_NAP_MS 50       /* between looks at the end of the run */

static pthread_mutex_t usm_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int stopped;
static double   deadline;

double
now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

static void
stop(int signal_number)
{
    stopped = signal_number;
}

void
run_start(double seconds)
{
    deadline = now() + seconds;
    if (signal(SIGTERM, stop) == SIG_ERR)
        err(EXIT_FAILURE, "signal");
}

int
run_is_over(void)
{
    return stopped || now() >= deadline;
}

static void
enter_library(const struct client *client)
{
    if (client->is_v3)
        pthread_mutex_lock(&usm_lock);
}

static void
leave_library(const struct client *client)
{
    if (client->is_v3)
        pthread_mutex_unlock(&usm_lock);
}

static void
use_sha_and_aes(netsnmp_session *session, const struct target *target)
{
    session->version = SNMP_VERSION_3;
    session->securityName = target->user;
    session->securityNameLen = strlen(target->user);
    session->securityLevel = SNMP_SEC_LEVEL_AUTHPRIV;
    session->securityAuthProto = usmHMACSHA1AuthProtocol;
    session->securityAuthProtoLen = OID_LENGTH(usmHMACSHA1AuthProtocol);
    session->securityPrivProto = usmAESPrivProtocol;
    session->securityPrivProtoLen = OID_LENGTH(usmAESPrivProtocol);
    session->securityAuthKeyLen = sizeof(session->securityAuthKey);
    session->securityPrivKeyLen = sizeof(session->securityPrivKey);
    if (generate_Ku(session->securityAuthProto, session->securityAuthProtoLen,
                    (u_char *) target->passphrase, strlen(target->passphrase),
                    session->securityAuthKey, &session->securityAuthKeyLen) ||
        generate_Ku(session->securityAuthProto, session->securityAuthProtoLen,
                    (u_char *) target->passphrase, strlen(target->passphrase),
                    session->securityPrivKey, &session->securityPrivKeyLen))
        errx(EXIT_FAILURE, "cannot make a key from the passphrase");
}

void
client_open(struct client *client, const struct target *target,
            const struct script *script)
{
    netsnmp_session session;

    snmp_sess_init(&session);
    session.peername = target->peer;
    session.timeout = script->timeout_us;
    session.retries = (int) script->retries;
    if (target->user) {
        use_sha_and_aes(&session, target);
    } else {
        session.version = SNMP_VERSION_2c;
        session.community = (u_char *) target->community;
        session.community_len = strlen(target->community);
    }
    client->script = script;
    client->is_v3 = target->user != NULL;
    client->session = snmp_sess_open(&session);
    if (!client->session)
        errx(EXIT_FAILURE, "%s: %s", target->peer,
             snmp_api_errstring(session.s_snmp_errno));
}

static int
on_event(int event, netsnmp_session *session, int request_id,
         netsnmp_pdu *pdu, void *context)
{
    struct client  *client = context;

    (void) session;
    (void) request_id;
    if (event == NETSNMP_CALLBACK_OP_RESEND)
        return 1;
    if (event == NETSNMP_CALLBACK_OP_RECEIVED_MESSAGE) {
        /* The library sets its clock from this report and asks again. */
        if (pdu->command == SNMP_MSG_REPORT &&
            snmpv3_get_report_type(pdu) == SNMPERR_NOT_IN_TIME_WINDOW)
            return 1;
        client->response = snmp_clone_pdu(pdu);
    }
    client->waiting = 0;
    return 1;
}

static void
await_response(struct client *client)
{
    struct pollfd   socket = { 0 };
    long            timeout_ms = client->script->timeout_us / 1000 + 1;
    fd_set          readable;

    socket.fd = snmp_sess_transport(client->session)->sock;
    socket.events = POLLIN;
    if (timeout_ms > LONGEST_NAP_MS)
        timeout_ms = LONGEST_NAP_MS;
    while (client->waiting && !run_is_over()) {
        int             ready = poll(&socket, 1, (int) timeout_ms);

        enter_library(client);
        if (ready > 0) {
            FD_ZERO(&readable);
            FD_SET(socket.fd, &readable);
            snmp_sess_read(client->session, &readable);
        } else {
            snmp_sess_timeout(client->session);
        }
        leave_library(client);
    }
}

/*
 * Waits for a paced request's turn, and returns the time from which its wait
 * counts.  One that is held up behind a slow answer counts from when it was
 * due: otherwise a stall would spoil a single sample, however long it lasted.
 */
static double
await_turn(struct client *client)
{
    double          due = client->requests ? client->due : now();
    double          early = due - now();
    struct timespec pause;

    if (client->script->interval_us == 0)
        return now();
    client->due = due + (double) client->script->interval_us / 1e6;
    if (early <= 0)
        return due;
    pause.tv_sec = (time_t) early;
    pause.tv_nsec = (long) ((early - (double) pause.tv_sec) * 1e9);
    nanosleep(&pause, NULL);
    return now();
}

netsnmp_pdu *
client_ask(struct client *client, netsnmp_pdu *request)
{
    double          start = await_turn(client), sent = now(), end;

    if (run_is_over()) {
        snmp_free_pdu(request);
        return NULL;
    }
    client->response = NULL;
    client->waiting = 1;
    enter_library(client);
    if (!snmp_sess_async_send(client->session, request, on_event, client)) {
        snmp_free_pdu(request);
        client->waiting = 0;
    }
    leave_library(client);
    await_response(client);

    /* A request cut short by the end of the run has waited at least this. */
    end = now();
    client->waits = array_grow(client->waits, client->requests,
                               sizeof(*client->waits));
    client->waits[client->requests++] = end - start;
    if (!client->waiting && !client->response) {
        client->lost++;
        client->late++;
    } else if (end - sent > (double) client->script->timeout_us / 1e6) {
        client->late++;
    }
    return client->response;
}
