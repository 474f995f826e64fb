#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <sys/eventfd.h>

#include "netlink-mirror/kernel/dump.h"
#include "netlink-mirror/kernel/socket.h"

#include "fake_clock.h"
#include "fake_kernel.h"
#include "messages.h"
#include "support.h"

#define SOCKETS 16

struct netsnmp_mirror_socket {
    int             fd;         /* 0 while it is closed */
    int             overrun;
    uint64_t        groups;
    size_t          next_change;
};

unit_kernel     kernel;

static netsnmp_mirror_socket sockets[SOCKETS];
static struct change {
    uint32_t        message[64];
    unsigned        recipients; /* a bit for each socket */
} changes[8192];
static size_t   change_count;

static struct {
    netsnmp_mirror_workers *workers;
    netsnmp_mirror_job *job;
} stuck_jobs[8];
static size_t   stuck_count;

void
reset_kernel(void)
{
    memset(&kernel, 0, sizeof(kernel));
    change_count = stuck_count = 0;
}

void
change_silently(void)
{
    assert_true(change_count < COUNT_OF(changes) &&
                message->nlmsg_len <= sizeof(changes->message));
    memcpy(changes[change_count].message, message, message->nlmsg_len);
    changes[change_count++].recipients = 0;
}

static void
deliver(int overrun)
{
    /* Each kind of object has four message types. */
    static const int groups[] = {
        RTNLGRP_LINK, RTNLGRP_IPV4_IFADDR, RTNLGRP_IPV4_ROUTE, RTNLGRP_NEIGH
    };
    int             i;

    change_silently();
    for (i = 0; i < SOCKETS; i++) {
        if (!(sockets[i].groups >> groups[RTM_FAM(message->nlmsg_type)] & 1))
            continue;
        /* After an overrun the kernel drops events until the socket is empty. */
        sockets[i].overrun |= overrun;
        if (!sockets[i].overrun)
            changes[change_count - 1].recipients |= 1U << i;
        eventfd_write(sockets[i].fd, 1);
    }
}

void
change_and_announce(void)
{
    deliver(0);
}

void
change_and_overrun(void)
{
    deliver(1);
}

int
__wrap_netsnmp_mirror_socket_open(netsnmp_mirror_socket **opened, int protocol)
{
    (void) protocol;
    assert_true(kernel.open_sockets++ < SOCKETS);
    for (*opened = sockets; (*opened)->fd; ++*opened)
        continue;
    (*opened)->fd = eventfd(0, EFD_NONBLOCK);
    return 0;
}

void
__wrap_netsnmp_mirror_socket_close(netsnmp_mirror_socket *sock)
{
    if (!sock)
        return;
    close(sock->fd);
    memset(sock, 0, sizeof(*sock));
    kernel.open_sockets--;
}

int
__wrap_netsnmp_mirror_socket_fd(const netsnmp_mirror_socket *sock)
{
    return sock->fd;
}

void
__wrap_netsnmp_mirror_socket_enlarge(netsnmp_mirror_socket *sock)
{
    (void) sock;
}

int
__wrap_netsnmp_mirror_socket_join(netsnmp_mirror_socket *sock, int group)
{
    sock->groups |= (uint64_t) 1 << group;
    return 0;
}

/* As in Linux, the error comes before the older events that are still queued. */
int
__wrap_netsnmp_mirror_socket_receive(netsnmp_mirror_socket *sock, void *datagram)
{
    eventfd_t       count;

    if (sock->overrun == 1) {
        sock->overrun = 3;
        return -ENOBUFS;
    }
    while (sock->next_change < change_count) {
        const struct change *change = &changes[sock->next_change++];

        if (change->recipients >> (sock - sockets) & 1) {
            memcpy(datagram, change->message, sizeof(change->message));
            return (int) ((const struct nlmsghdr *) datagram)->nlmsg_len;
        }
    }
    sock->overrun = 0;
    eventfd_read(sock->fd, &count);
    return -EAGAIN;
}

/* No driver answers a sampler's questions. */
int
__wrap_netsnmp_mirror_socket_query(void)
{
    return -EOPNOTSUPP;
}

int
__wrap_netsnmp_mirror_link_ioctl(void)
{
    return -EOPNOTSUPP;
}

int
__wrap_netsnmp_mirror_ethtool(void)
{
    return -EOPNOTSUPP;
}

void
__wrap_netsnmp_mirror_dump_read(netsnmp_mirror_dump *dump)
{
    size_t          i;

    kernel.dumps++;
    dump->passes++;
    dump->cpu += kernel.dump_cpu;
    dump->error = -kernel.error;
    for (i = 0; i < change_count && !dump->error; i++)
        if (i + 1 != kernel.skipped &&
            netsnmp_mirror_parse((const void *) changes[i].message, &dump->scratch,
                                 dump->all_tables) &&
            dump->scratch.event.store == dump->store)
            dump->error = netsnmp_mirror_dump_apply(dump, &dump->scratch.event);
    kernel.skipped = 0;
    if (kernel.during_dump)
        kernel.during_dump();
}

int             __real_netsnmp_mirror_workers_submit(netsnmp_mirror_workers *workers,
                                                     netsnmp_mirror_job *job);

int
__wrap_netsnmp_mirror_workers_submit(netsnmp_mirror_workers *workers, netsnmp_mirror_job *job)
{
    if (!kernel.stuck)
        return __real_netsnmp_mirror_workers_submit(workers, job);
    assert_true(stuck_count < COUNT_OF(stuck_jobs) && !job->pending);
    job->pending = 1;
    job->began = fake_clock.now;
    stuck_jobs[stuck_count].workers = workers;
    stuck_jobs[stuck_count++].job = job;
    return 0;
}

void
release_jobs(void)
{
    kernel.stuck = 0;
    while (stuck_count) {
        netsnmp_mirror_job *job = stuck_jobs[--stuck_count].job;
        uint64_t        began = job->began;

        __real_netsnmp_mirror_workers_submit(stuck_jobs[stuck_count].workers, job);
        job->began = began;
    }
}

/* Stock's would read the links of the machine that runs the test. */
void
__wrap_netsnmp_access_interface_init(void)
{
}
