#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <sys/socket.h>
#include <linux/netlink.h>

#include "listing.h"

#define MAX_AGE NETSNMP_MIRROR_SECONDS(1)

typedef struct lister {
    netsnmp_mirror_follower follower;
    netsnmp_mirror_job job;
    netsnmp_btree  *held, *coming;
    unsigned        filter;
    int             error;
} lister;

static void
fetch(void *context)
{
    lister         *self = context;
    const netsnmp_mirror_listing *listing = self->follower.subject;
    netsnmp_mirror_socket *sock = NULL;

    self->coming = netsnmp_btree_create(listing->record_size, listing->key_size);
    self->error = self->coming ?
        netsnmp_mirror_socket_open(&sock, NETLINK_ROUTE) : -ENOMEM;
    if (!self->error)
        self->error = listing->fetch(sock, self->filter, self->coming);
    netsnmp_mirror_socket_close(sock);
}

static void
keep(void *context)
{
    lister         *self = context;
    const netsnmp_mirror_listing *listing = self->follower.subject;

    if (self->error)
        netsnmp_mirror_complain(self->follower.netns, "cannot read", listing->subject,
                                -self->error);
    netsnmp_btree_free(self->error ? self->coming : self->held);
    if (!self->error)
        self->held = self->coming;
    self->coming = NULL;
    netsnmp_mirror_loop_progress(self->follower.netns->loop);
}

static int
open_lister(void *follower)
{
    ((lister *) follower)->job = NETSNMP_MIRROR_JOB(fetch, keep, follower);
    return 0;
}

static void
close_lister(void *follower)
{
    netsnmp_btree_free(((lister *) follower)->held);
    netsnmp_btree_free(((lister *) follower)->coming);
}

static const netsnmp_mirror_follower_type lister_type = {
    .size = sizeof(lister),
    .open = open_lister,
    .close = close_lister
};

const netsnmp_btree *
netsnmp_mirror_list(netsnmp_mirror_query *query, const netsnmp_mirror_listing *listing,
                    unsigned filter)
{
    lister         *self = netsnmp_mirror_follow(query->netns, &lister_type, listing);

    if (!self)
        return NULL;
    if (!self->job.pending &&
        (self->job.began <= netsnmp_mirror_oldest(query, MAX_AGE) ||
         filter != self->filter)) {
        self->filter = filter;
        netsnmp_mirror_submit(query->netns, &self->job);
    }
    if (self->job.pending)
        netsnmp_mirror_wait_for_job(query, &self->job, self->held);
    return self->held;
}
