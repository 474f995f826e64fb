/*
 * All that the reader thread and the main thread share: events one way,
 * requests the other, and an eventfd for each to be woken by.
 */
#ifndef NETSNMP_MIRROR_QUEUE_H
#define NETSNMP_MIRROR_QUEUE_H

#include "batch.h"

/* Fields that name stores are sets of NETSNMP_MIRROR_BIT(). */
typedef struct netsnmp_mirror_orders {
    unsigned        follow;
    unsigned        unannounced;        /* resync: changes had no event */
    unsigned        retry;      /* resync: an event could not be applied */
    unsigned        audit;      /* resync when things are quiet */
    unsigned        reread;     /* dump, though nothing is amiss */
    unsigned        mark;       /* read all there is, then report this back */
    int             stop;
} netsnmp_mirror_orders;

/* The reader's state as of the last event that came with it. */
typedef struct netsnmp_mirror_report {
    unsigned        stale;      /* a resync is due or running */
    unsigned        mark;
    uint32_t        overruns[NETSNMP_MIRROR_STORES];
    uint32_t        failures[NETSNMP_MIRROR_STORES];
    int             error[NETSNMP_MIRROR_STORES];       /* of the last one */
} netsnmp_mirror_report;

typedef struct netsnmp_mirror_queue netsnmp_mirror_queue;

/* NULL, with errno set, on failure. */
netsnmp_mirror_queue *netsnmp_mirror_queue_new(void);
void            netsnmp_mirror_queue_free(netsnmp_mirror_queue *queue);

/* For the main thread.  Orders add to those that the reader has yet to see. */
int             netsnmp_mirror_queue_main_fd(const netsnmp_mirror_queue *queue);
void            netsnmp_mirror_queue_order(netsnmp_mirror_queue *queue,
                                           const netsnmp_mirror_orders *orders);
/* Swaps a used-up batch for the events that wait, and clears the wake-up. */
void            netsnmp_mirror_queue_collect(netsnmp_mirror_queue *queue,
                                             netsnmp_mirror_batch *batch,
                                             netsnmp_mirror_report *report);
void            netsnmp_mirror_queue_wake_main(netsnmp_mirror_queue *queue);

/* For the reader. */
int             netsnmp_mirror_queue_reader_fd(const netsnmp_mirror_queue *queue);
void            netsnmp_mirror_queue_orders(netsnmp_mirror_queue *queue,
                                            netsnmp_mirror_orders *orders);
int             netsnmp_mirror_queue_full(netsnmp_mirror_queue *queue);
/* Returns -1 when out of memory. */
int             netsnmp_mirror_queue_add(netsnmp_mirror_queue *queue,
                                         const netsnmp_mirror_event *event);
/* Wakes the main thread if there are events or the report is news. */
void            netsnmp_mirror_queue_report(netsnmp_mirror_queue *queue,
                                            const netsnmp_mirror_report *report);

#endif                          /* NETSNMP_MIRROR_QUEUE_H */
