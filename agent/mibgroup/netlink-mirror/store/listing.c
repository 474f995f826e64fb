#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <errno.h>
#include <sys/socket.h>
#include <linux/netlink.h>

#include "../mirror.h"
#include "listing.h"

#define MAX_AGE  NETSNMP_MIRROR_MS(1000)
#define PATIENCE NETSNMP_MIRROR_MS(100)

/* The worker's job: it may call nothing of Net-SNMP's but the B+-tree. */
static void
fetch(void *context)
{
    netsnmp_mirror_listing *listing = context;
    netsnmp_mirror_socket *sock = NULL;

    listing->coming = netsnmp_btree_create(listing->record_size,
                                           listing->key_size);
    listing->error = listing->coming ?
        netsnmp_mirror_socket_open(&sock, NETLINK_ROUTE) : -ENOMEM;
    if (!listing->error)
        listing->error = listing->fetch(sock, listing->filter, listing->coming);
    netsnmp_mirror_socket_close(sock);
}

static void
collect(netsnmp_mirror_listing *listing, uint64_t deadline)
{
    if (!listing->pending ||
        !netsnmp_mirror_worker_idle(listing->worker, deadline))
        return;
    listing->pending = 0;
    if (listing->error) {
        netsnmp_mirror_complain("cannot read", listing->subject,
                                -listing->error);
        netsnmp_btree_free(listing->coming);
    } else {
        netsnmp_btree_free(listing->held);
        listing->held = listing->coming;
    }
    listing->coming = NULL;
}

const netsnmp_btree *
netsnmp_mirror_list(netsnmp_mirror_listing *listing, unsigned filter)
{
    uint64_t        now = netsnmp_mirror_now();

    collect(listing, 0);
    if (!listing->pending &&
        (now - listing->asked_at > MAX_AGE || filter != listing->filter)) {
        listing->asked_at = now;
        listing->filter = filter;
        listing->pending = 1;
        if (netsnmp_mirror_worker_run(&listing->worker, fetch, listing) < 0)
            fetch(listing);
        collect(listing, now + PATIENCE);
    }
    return listing->held;
}
