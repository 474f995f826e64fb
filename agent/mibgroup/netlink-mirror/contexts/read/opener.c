#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "opener.h"

/* Making or removing a namespace waits for the kernel's locks. */
#define CHANGE_WAIT_MS 20000
/* Long enough for all who wait for the line to learn that there is no opener. */
#define RESTART_PAUSE NETSNMP_MIRROR_MS(400)

typedef netsnmp_mirror_opener_line line;

static int
is_lost(int rc)
{
    return rc == -NETSNMP_MIRROR_LINE_DEAD || rc == -NETSNMP_MIRROR_LINE_SILENT;
}

static int
connect_line(netsnmp_mirror_opener *opener, line *self)
{
    struct epoll_event hang_up = { EPOLLONESHOT, { &opener->alarm } };

    self->fd = netsnmp_mirror_line_open(opener->helper, &self->child);
    if (self->fd < 0)
        return self->fd;
    epoll_ctl(opener->epoll, EPOLL_CTL_ADD, self->fd, &hang_up);
    return 0;
}

static void
drop_line(netsnmp_mirror_opener *opener, line *self, int rc)
{
    int             hangs = rc == -NETSNMP_MIRROR_LINE_SILENT;

    epoll_ctl(opener->epoll, EPOLL_CTL_DEL, self->fd, NULL);
    if (hangs)
        kill(self->child, SIGKILL);
    close(self->fd);
    self->fd = -1;
    __atomic_add_fetch(hangs ? &opener->hangs : &opener->deaths, 1, __ATOMIC_RELAXED);
    eventfd_write(opener->alarm.fd, 1);
}

static int
exchange(int fd, const netsnmp_mirror_opener_request *request, int wait_ms,
         netsnmp_mirror_array *namespaces)
{
    netsnmp_mirror_opener_answer answer;
    netsnmp_mirror_namespace *kept;
    int             size, given, rc = netsnmp_mirror_line_send(fd, request, sizeof(*request), -1, 0);
    size_t          i;

    if (rc < 0)
        return rc;
    do {
        size = netsnmp_mirror_line_receive(fd, &answer, sizeof(answer), &given, wait_ms);
        if (size < 0)
            return size;
        for (i = 0; namespaces && i < answer.count; i++)
            if ((kept = netsnmp_mirror_array_add(namespaces, sizeof(*kept))) != NULL)
                *kept = answer.listed[i];
            else
                rc = -ENOMEM;
    } while (answer.status == -EINPROGRESS);
    return given >= 0 ? given : rc < 0 ? rc : answer.status;
}

/* Nobody knows how far a change has got when its line is lost, so it is not repeated. */
static int
ask(netsnmp_mirror_opener *opener, int which, const netsnmp_mirror_opener_request *request,
    netsnmp_mirror_array *namespaces)
{
    line           *self = &opener->lines[which];
    int             is_change = request->operation >= NETSNMP_MIRROR_CREATE_NAMESPACE &&
        !(request->argument & NETSNMP_MIRROR_ONLY_CHECK);
    int             rc, tries = is_change ? 1 : 2;

    pthread_mutex_lock(&self->lock);
    rc = self->error;
    if (netsnmp_mirror_now() >= self->not_before) {
        while (tries-- && (self->fd >= 0 || (rc = connect_line(opener, self)) == 0)) {
            if (namespaces)
                namespaces->count = 0;
            rc = exchange(self->fd, request,
                          is_change ? CHANGE_WAIT_MS : NETSNMP_MIRROR_OPENER_WAIT_MS, namespaces);
            if (!is_lost(rc))
                break;
            drop_line(opener, self, rc);
        }
        self->error = rc;
        self->not_before = self->fd < 0 ? netsnmp_mirror_now() + RESTART_PAUSE : 0;
    }
    pthread_mutex_unlock(&self->lock);
    return rc;
}

int
netsnmp_mirror_opener_ask(netsnmp_mirror_opener *opener,
                          const netsnmp_mirror_opener_request *request)
{
    return ask(opener, request->operation >= NETSNMP_MIRROR_CREATE_NAMESPACE ?
               NETSNMP_MIRROR_FOR_LISTING : NETSNMP_MIRROR_FOR_OPENING, request, NULL);
}

int
netsnmp_mirror_opener_list(netsnmp_mirror_opener *opener, unsigned flags,
                           netsnmp_mirror_array *namespaces)
{
    const netsnmp_mirror_opener_request request =
        { .operation = NETSNMP_MIRROR_LIST_NAMESPACES, .argument = flags };

    return ask(opener, NETSNMP_MIRROR_FOR_LISTING, &request, namespaces);
}

int
netsnmp_mirror_opener_ping(netsnmp_mirror_opener *opener)
{
    const netsnmp_mirror_opener_request request = { .operation = NETSNMP_MIRROR_PING };
    int             which, rc = 0;

    for (which = 0; rc == 0 && which < NETSNMP_MIRROR_OPENER_LINES; which++)
        rc = ask(opener, which, &request, NULL);
    return rc;
}

static int
open_in(const netsnmp_mirror_place *place, unsigned operation, int protocol, const char *path)
{
    const netsnmp_mirror_namespace_place *self = (const netsnmp_mirror_namespace_place *) place;
    netsnmp_mirror_opener_request request;

    memset(&request, 0, sizeof(request));
    request.operation = operation;
    request.argument = (uint32_t) protocol;
    request.where = self->where;
    if (snprintf(request.path, sizeof(request.path), "%s", path) >= (int) sizeof(request.path))
        return -ENAMETOOLONG;
    return netsnmp_mirror_opener_ask(self->opener, &request);
}

static int
open_netlink(const netsnmp_mirror_place *place, int protocol)
{
    return open_in(place, NETSNMP_MIRROR_OPEN_NETLINK, protocol, "");
}

static int
open_file(const netsnmp_mirror_place *place, const char *path)
{
    return open_in(place, NETSNMP_MIRROR_OPEN_FILE, 0, path);
}

void
netsnmp_mirror_namespace_place_open(netsnmp_mirror_namespace_place *self)
{
    self->place.open_netlink = open_netlink;
    self->place.open_file = open_file;
}
