#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-features.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/large_fd_set.h>

#include <errno.h>
#ifdef HAVE_UNISTD_H
#include <unistd.h>
#endif

#include "stream_backlog.h"

#ifdef NETSNMP_STREAM_BACKLOGS

netsnmp_feature_require(snmp_alarm_reset);

static int
send_now(int sock, const void *message, int size, int flags)
{
    int             sent;

    do
        sent = (int) sendto(sock, message, size, flags, NULL, 0);
    while (sent < 0 && errno == EINTR);
    return sent;
}

/* Beyond the first a peer's requests are not read, so the second is for notifications. */
#define LONG_BACKLOG ((size_t) 1 << 20)
#define LONGEST_BACKLOG ((size_t) 16 << 20)
#define LONGEST_STANDSTILL_SECONDS 60

typedef struct message_rest {
    struct message_rest *next;
    int             size, sent;
    char            bytes[1];
} message_rest;

typedef struct backlog {
    struct backlog *next;
    int             sock;
    int             owns_sock;  /* its transport has been closed */
    message_rest   *first, **end;
    size_t          bytes;
    unsigned int    alarm;      /* which progress puts off */
} backlog;

static backlog *backlogs;
/* Once the loop has ended, what does not fit a socket is lost. */
static enum { LOOP_ABSENT, LOOP_RUNNING, LOOP_ENDED } main_loop;

static backlog *
backlog_of(int sock)
{
    backlog        *each = backlogs;

    while (each && each->sock != sock)
        each = each->next;
    return each;
}

static void
forget(backlog *self)
{
    backlog       **at = &backlogs;
    message_rest   *rest;

    while (*at != self)
        at = &(*at)->next;
    *at = self->next;
    while ((rest = self->first) != NULL) {
        self->first = rest->next;
        free(rest);
    }
    snmp_alarm_unregister(self->alarm);
    if (self->owns_sock)
        close(self->sock);
    free(self);
}

/* Its session then reads the end of the stream, and closes as for any peer that leaves. */
static void
hang_up(int sock, const char *why)
{
    backlog        *self = backlog_of(sock);

    snmp_log(LOG_WARNING, "Closing the connection on descriptor %d: %s\n", sock, why);
    shutdown(sock, SHUT_RDWR);
    if (self)
        forget(self);
}

static void
stood_still(unsigned int alarm, void *self)
{
    (void) alarm;
    hang_up(((backlog *) self)->sock, "its peer has read nothing for a minute");
}

static int
forget_all(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    /* Nothing may follow half a message. */
    for (; backlogs; forget(backlogs))
        shutdown(backlogs->sock, SHUT_WR);
    main_loop = LOOP_ENDED;
    return 0;
}

/* Returns 0 when out of memory. */
static int
keep(int sock, const char *bytes, int size)
{
    backlog        *self = backlog_of(sock);
    message_rest   *rest = calloc(1, sizeof(*rest) + size);

    if (rest && !self && (self = calloc(1, sizeof(*self))) != NULL) {
        self->sock = sock;
        self->end = &self->first;
        self->alarm = snmp_alarm_register(LONGEST_STANDSTILL_SECONDS, 0, stood_still, self);
        self->next = backlogs;
        backlogs = self;
    }
    if (!rest || !self) {
        free(rest);
        return 0;
    }
    memcpy(rest->bytes, bytes, size);
    rest->size = size;
    *self->end = rest;
    self->end = &rest->next;
    self->bytes += size;
    return 1;
}

/* Returns 0 once the backlog is gone, whether it was delivered or the socket has failed. */
static int
flush(backlog *self)
{
    message_rest   *rest;
    int             sent;

    while ((rest = self->first) != NULL) {
        sent = send_now(self->sock, rest->bytes + rest->sent, rest->size - rest->sent,
                        MSG_DONTWAIT);
        if (sent < 0 && errno == EAGAIN)
            return 1;
        if (sent < 0)
            break;
        snmp_alarm_reset(self->alarm);
        self->bytes -= sent;
        rest->sent += sent;
        if (rest->sent == rest->size) {
            self->first = rest->next;
            free(rest);
        }
    }
    forget(self);
    return 0;
}

int
netsnmp_stream_send(int sock, const void *message, int size)
{
    backlog        *self = backlog_of(sock);
    int             sent = 0;

    if (main_loop == LOOP_ABSENT)
        return send_now(sock, message, size, 0);
    if (main_loop == LOOP_ENDED) {
        if (send_now(sock, message, size, MSG_DONTWAIT) == size)
            return size;
        shutdown(sock, SHUT_WR);
        errno = EPIPE;
        return -1;
    }
    /* A caller that waits for the answer does not return to the main loop first. */
    if (self && !flush(self))
        self = NULL;
    if (!self) {
        sent = send_now(sock, message, size, MSG_DONTWAIT);
        if (sent == size || (sent < 0 && errno != EAGAIN))
            return sent;
        sent = SNMP_MAX(sent, 0);
    }
    if (self && self->bytes > LONGEST_BACKLOG)
        hang_up(sock, "its peer is over 16 MB behind");
    else if (!keep(sock, (const char *) message + sent, size - sent))
        hang_up(sock, "out of memory");
    else
        return size;
    errno = EPIPE;
    return -1;
}

int
netsnmp_stream_has_backlogs(void)
{
    return main_loop == LOOP_RUNNING;
}

void
netsnmp_stream_use_backlogs(void)
{
    if (main_loop != LOOP_RUNNING)
        snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_SHUTDOWN, forget_all, NULL);
    main_loop = LOOP_RUNNING;
}

void
netsnmp_stream_closing(int sock)
{
    backlog        *self = backlog_of(sock);

    if (!self)
        return;
    self->sock = fcntl(sock, F_DUPFD_CLOEXEC, 0);
    self->owns_sock = self->sock >= 0;
    if (!self->owns_sock)
        forget(self);
}

void
netsnmp_stream_select_info(int *numfds, netsnmp_large_fd_set *readfds,
                           netsnmp_large_fd_set *writefds)
{
    const backlog  *each;

    netsnmp_stream_use_backlogs();
    for (each = backlogs; each; each = each->next) {
        NETSNMP_LARGE_FD_SET(each->sock, writefds);
        *numfds = SNMP_MAX(*numfds, each->sock + 1);
        if (each->bytes > LONG_BACKLOG)
            NETSNMP_LARGE_FD_CLR(each->sock, readfds);
    }
}

void
netsnmp_stream_flush(netsnmp_large_fd_set *writefds)
{
    backlog        *each, *next;

    for (each = backlogs; each; each = next) {
        next = each->next;
        if (NETSNMP_LARGE_FD_ISSET(each->sock, writefds))
            flush(each);
    }
}

#endif /* NETSNMP_STREAM_BACKLOGS */
