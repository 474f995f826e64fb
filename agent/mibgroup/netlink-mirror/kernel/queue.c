#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/eventfd.h>

#include "dump.h"
#include "queue.h"

/*
 * A script can block the main loop for any length of time.  At these bounds
 * the reader stops reading, and what overflows is lost as in any overrun.
 */
#define MAX_BYTES ((size_t) 4 * 1024 * 1024)
#define MAX_SNAPSHOTS 3

struct netsnmp_mirror_queue {
    int             main_fd, reader_fd;
    pthread_mutex_t lock;
    netsnmp_mirror_batch events;
    unsigned        snapshots;
    int             main_woken;
    netsnmp_mirror_report report;
    netsnmp_mirror_orders orders;
};

netsnmp_mirror_queue *
netsnmp_mirror_queue_new(void)
{
    netsnmp_mirror_queue *queue = calloc(1, sizeof(*queue));
    int             error;

    if (!queue)
        return NULL;
    pthread_mutex_init(&queue->lock, NULL);
    queue->main_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    queue->reader_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (queue->main_fd >= 0 && queue->reader_fd >= 0)
        return queue;
    error = errno;
    netsnmp_mirror_queue_free(queue);
    errno = error;
    return NULL;
}

void
netsnmp_mirror_queue_free(netsnmp_mirror_queue *queue)
{
    const netsnmp_mirror_event *event;

    if (!queue)
        return;
    while ((event = netsnmp_mirror_batch_take(&queue->events)) != NULL) {
        const netsnmp_mirror_snapshot *snapshot = NETSNMP_MIRROR_RECORD(event);

        if (event->type == NETSNMP_MIRROR_SNAPSHOT_EVENT)
            netsnmp_mirror_contents_free(event->store, snapshot->contents);
    }
    netsnmp_mirror_batch_free(&queue->events);
    if (queue->main_fd >= 0)
        close(queue->main_fd);
    if (queue->reader_fd >= 0)
        close(queue->reader_fd);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

static int
is_full(const netsnmp_mirror_queue *queue)
{
    return queue->events.used >= MAX_BYTES || queue->snapshots >= MAX_SNAPSHOTS;
}

int
netsnmp_mirror_queue_main_fd(const netsnmp_mirror_queue *queue)
{
    return queue->main_fd;
}

void
netsnmp_mirror_queue_order(netsnmp_mirror_queue *queue,
                           const netsnmp_mirror_orders *orders)
{
    pthread_mutex_lock(&queue->lock);
    queue->orders.follow |= orders->follow;
    queue->orders.unannounced |= orders->unannounced;
    queue->orders.retry |= orders->retry;
    queue->orders.audit |= orders->audit;
    queue->orders.reread |= orders->reread;
    queue->orders.stop |= orders->stop;
    if (orders->mark)
        queue->orders.mark = orders->mark;
    pthread_mutex_unlock(&queue->lock);
    eventfd_write(queue->reader_fd, 1);
}

void
netsnmp_mirror_queue_collect(netsnmp_mirror_queue *queue,
                             netsnmp_mirror_batch *batch,
                             netsnmp_mirror_report *report)
{
    netsnmp_mirror_batch empty;
    eventfd_t       count;
    int             was_full;

    netsnmp_mirror_batch_reset(batch);
    empty = *batch;
    eventfd_read(queue->main_fd, &count);

    pthread_mutex_lock(&queue->lock);
    was_full = is_full(queue);
    *batch = queue->events;
    *report = queue->report;
    queue->events = empty;
    queue->snapshots = 0;
    queue->main_woken = 0;
    pthread_mutex_unlock(&queue->lock);
    if (was_full)
        eventfd_write(queue->reader_fd, 1);
}

void
netsnmp_mirror_queue_wake_main(netsnmp_mirror_queue *queue)
{
    eventfd_write(queue->main_fd, 1);
}

int
netsnmp_mirror_queue_reader_fd(const netsnmp_mirror_queue *queue)
{
    return queue->reader_fd;
}

void
netsnmp_mirror_queue_orders(netsnmp_mirror_queue *queue,
                            netsnmp_mirror_orders *orders)
{
    eventfd_t       count;

    eventfd_read(queue->reader_fd, &count);
    pthread_mutex_lock(&queue->lock);
    *orders = queue->orders;
    memset(&queue->orders, 0, sizeof(queue->orders));
    pthread_mutex_unlock(&queue->lock);
}

int
netsnmp_mirror_queue_full(netsnmp_mirror_queue *queue)
{
    int             full;

    pthread_mutex_lock(&queue->lock);
    full = is_full(queue);
    pthread_mutex_unlock(&queue->lock);
    return full;
}

int
netsnmp_mirror_queue_add(netsnmp_mirror_queue *queue,
                         const netsnmp_mirror_event *event)
{
    int             rc;

    pthread_mutex_lock(&queue->lock);
    rc = netsnmp_mirror_batch_add(&queue->events, event);
    if (rc == 0 && event->type == NETSNMP_MIRROR_SNAPSHOT_EVENT)
        queue->snapshots++;
    pthread_mutex_unlock(&queue->lock);
    return rc;
}

void
netsnmp_mirror_queue_report(netsnmp_mirror_queue *queue,
                            const netsnmp_mirror_report *report)
{
    int             wake;

    pthread_mutex_lock(&queue->lock);
    wake = !queue->main_woken &&
        (queue->events.used ||
         memcmp(&queue->report, report, sizeof(*report)) != 0);
    queue->main_woken |= wake;
    queue->report = *report;
    pthread_mutex_unlock(&queue->lock);
    if (wake)
        netsnmp_mirror_queue_wake_main(queue);
}
