/*
 * Whichever thread reads a socket holds its queue's lock and appends to that queue,
 * so the kernel's order is kept.  The main thread takes all that has arrived in one
 * swap, and parses it without the lock.
 *
 * A full queue is not read into.  Its socket then fills too, so all loss takes one
 * path: the kernel's ENOBUFS.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <linux/netlink.h>

#include "../base/clock.h"
#include "../base/workers.h"
#include "subscription.h"

#define SOCKETS NETSNMP_MIRROR_SUBSCRIBED_SOCKETS
/* Some 11,000 link events or 200,000 route events. */
#define MOST_QUEUED ((size_t) 16 * 1024 * 1024)
/* Untouched pages cost nothing. */
#define RESTING_SIZE (NETSNMP_MIRROR_DATAGRAM_SIZE + (size_t) 64 * 1024)
/* Several times as fast as the kernel ever fills a socket. */
#define BYTES_PER_NANOSECOND 2

/* Each record is an int, which is a size or a negative errno value, and then its datagram. */
typedef struct datagrams {
    char           *records;
    size_t          size, used;
} datagrams;

typedef struct queue {
    netsnmp_mirror_socket *sock;
    datagrams       taken;      /* the main thread's own */
    size_t          parsed;

    pthread_mutex_t lock;       /* of the rest, and of reading the socket */
    datagrams       arrived;
    int             is_full;
} queue;

struct netsnmp_mirror_subscription {
    queue           queues[SOCKETS];
    int             arrivals_fd, wake_fd;
    pthread_t       thread;
    int             running;
    int             stopping;   /* atomic */
};

static int
resize(datagrams *list, size_t size)
{
    char           *records = realloc(list->records, size);

    if (records) {
        list->records = records;
        list->size = size;
    }
    return records != NULL;
}

static size_t
record_size(int result)
{
    return sizeof(result) + (result > 0 ? NLMSG_ALIGN((size_t) result) : 0);
}

/* Always true of an empty list, so the main thread can read without memory to spare. */
static int
has_room(datagrams *list)
{
    return list->size - list->used >= record_size(NETSNMP_MIRROR_DATAGRAM_SIZE) ||
        (list->size < MOST_QUEUED &&
         resize(list, list->size < MOST_QUEUED / 2 ? 2 * list->size : MOST_QUEUED));
}

/* Returns 0 if the socket is empty. */
static int
receive(queue *self)
{
    char           *record = self->arrived.records + self->arrived.used;
    int             result = netsnmp_mirror_socket_receive(self->sock, record + sizeof(result));

    if (result == -EAGAIN)
        return 0;
    memcpy(record, &result, sizeof(result));
    self->arrived.used += record_size(result);
    return 1;
}

/*
 * The subscription thread
 */

/* Returns 0 if the queue is full, in which case the main thread wakes us when it is not. */
static int
fill(netsnmp_mirror_subscription *subscription, queue *self)
{
    int             is_full, was_empty, received;

    do {
        pthread_mutex_lock(&self->lock);
        was_empty = !self->arrived.used;
        is_full = self->is_full = !has_room(&self->arrived);
        received = !is_full && receive(self);
        pthread_mutex_unlock(&self->lock);
        if (received && was_empty)
            eventfd_write(subscription->arrivals_fd, 1);
    } while (received);
    return !is_full;
}

/* The thread need not wake for each event, only before a socket can have filled. */
static struct timespec
longest_safe_pause(const netsnmp_mirror_subscription *subscription)
{
    int             room = 0;
    socklen_t       size = sizeof(room);

    getsockopt(netsnmp_mirror_socket_fd(subscription->queues->sock), SOL_SOCKET, SO_RCVBUF,
               &room, &size);
    return netsnmp_mirror_timespec((uint64_t) room / BYTES_PER_NANOSECOND);
}

static void    *
follow(void *argument)
{
    netsnmp_mirror_subscription *subscription = argument;
    const struct timespec pause = longest_safe_pause(subscription);
    struct pollfd   watched[SOCKETS + 1], *wake = &watched[SOCKETS];
    eventfd_t       count;
    int             n;

    /* As if woken, which has every socket looked at. */
    for (n = 0; n <= SOCKETS; n++)
        watched[n] = (struct pollfd) { subscription->wake_fd, POLLIN, POLLIN };
    for (;;) {
        if (wake->revents)
            eventfd_read(wake->fd, &count);
        if (__atomic_load_n(&subscription->stopping, __ATOMIC_SEQ_CST))
            return NULL;
        for (n = 0; n < SOCKETS; n++) {
            queue          *self = &subscription->queues[n];

            if (watched[n].revents || wake->revents)
                watched[n].fd = fill(subscription, self) ?
                    netsnmp_mirror_socket_fd(self->sock) : -1;
        }
        nanosleep(&pause, NULL);
        poll(watched, SOCKETS + 1, -1);
    }
}

/*
 * The main thread
 */

/* Returns 0 if there is nothing to take. */
static int
take_arrivals(netsnmp_mirror_subscription *subscription, queue *self)
{
    datagrams       emptied;
    int             was_full;

    if (self->taken.size > RESTING_SIZE)
        resize(&self->taken, RESTING_SIZE);
    emptied = self->taken;
    emptied.used = self->parsed = 0;

    pthread_mutex_lock(&self->lock);
    if (!self->arrived.used)
        receive(self);
    self->taken = self->arrived;
    self->arrived = emptied;
    was_full = self->is_full;
    self->is_full = 0;
    pthread_mutex_unlock(&self->lock);

    if (was_full)
        eventfd_write(subscription->wake_fd, 1);
    return self->taken.used != 0;
}

int
netsnmp_mirror_subscription_events(netsnmp_mirror_subscription *subscription, int n,
                                   netsnmp_mirror_message_fn *take, void *context)
{
    queue          *self = &subscription->queues[n];
    const char     *record;
    int             result;

    if (self->parsed == self->taken.used && !take_arrivals(subscription, self))
        return -EAGAIN;
    record = self->taken.records + self->parsed;
    memcpy(&result, record, sizeof(result));
    self->parsed += record_size(result);
    return netsnmp_mirror_take_events(record + sizeof(result), result, take, context);
}

int
netsnmp_mirror_subscription_fd(const netsnmp_mirror_subscription *subscription)
{
    return subscription->arrivals_fd;
}

int
netsnmp_mirror_subscription_start(netsnmp_mirror_subscription *subscription)
{
    int             rc;

    if (subscription->running)
        return 0;
    subscription->stopping = 0;
    rc = netsnmp_mirror_start_thread(&subscription->thread, "snmpd-netlink", follow,
                                     subscription);
    subscription->running = rc == 0;
    return rc;
}

void
netsnmp_mirror_subscription_stop(netsnmp_mirror_subscription *subscription)
{
    if (!subscription->running)
        return;
    __atomic_store_n(&subscription->stopping, 1, __ATOMIC_SEQ_CST);
    eventfd_write(subscription->wake_fd, 1);
    pthread_join(subscription->thread, NULL);
    subscription->running = 0;
}

netsnmp_mirror_subscription *
netsnmp_mirror_subscription_new(netsnmp_mirror_socket *const socks[SOCKETS])
{
    netsnmp_mirror_subscription *subscription = calloc(1, sizeof(*subscription));
    int             n, error = 0;

    if (!subscription)
        return NULL;
    subscription->arrivals_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    subscription->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (subscription->arrivals_fd < 0 || subscription->wake_fd < 0)
        error = errno;
    for (n = 0; n < SOCKETS; n++) {
        queue          *self = &subscription->queues[n];

        self->sock = socks[n];
        pthread_mutex_init(&self->lock, NULL);
        if (!resize(&self->taken, RESTING_SIZE) || !resize(&self->arrived, RESTING_SIZE))
            error = ENOMEM;
    }
    if (!error)
        return subscription;
    netsnmp_mirror_subscription_free(subscription);
    errno = error;
    return NULL;
}

void
netsnmp_mirror_subscription_free(netsnmp_mirror_subscription *subscription)
{
    int             n;

    if (!subscription)
        return;
    netsnmp_mirror_subscription_stop(subscription);
    for (n = 0; n < SOCKETS; n++) {
        pthread_mutex_destroy(&subscription->queues[n].lock);
        free(subscription->queues[n].taken.records);
        free(subscription->queues[n].arrived.records);
    }
    if (subscription->arrivals_fd >= 0)
        close(subscription->arrivals_fd);
    if (subscription->wake_fd >= 0)
        close(subscription->wake_fd);
    free(subscription);
}
