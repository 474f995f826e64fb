#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include <net-snmp/library/btree.h>

#include "../store/routes.h"
#include "abi.h"
#include "batch.h"
#include "dump.h"
#include "socket.h"

#define MAX_NOTED ((size_t) 64 * 1024 * 1024)
#define LARGEST_DATAGRAM 32768
#define DATAGRAM_STEP 2900

/* The requests that make up a store.  A family of 0 ends each list. */
struct part {
    unsigned        type;
    size_t          header_size;
    uint8_t         family;
};

#define ANY_FAMILY 0xff
#define BOTH_FAMILIES(type, header) \
    {type, sizeof(header), AF_INET}, {type, sizeof(header), AF_INET6}

static const struct part parts[NETSNMP_MIRROR_STORES][4] = {
    {{RTM_GETLINK, 0, ANY_FAMILY}},
    {BOTH_FAMILIES(RTM_GETADDR, struct ifaddrmsg)},
    {{ABI_RTM_GETNEXTHOP, sizeof(struct abi_nhmsg), ANY_FAMILY},
     BOTH_FAMILIES(RTM_GETROUTE, struct rtmsg)},
    {BOTH_FAMILIES(RTM_GETNEIGH, struct ndmsg)}
};

struct netsnmp_mirror_dump {
    int             store;
    unsigned        passes, max_passes;
    const struct part *part;    /* being read; NULL between passes */
    netsnmp_mirror_socket *sock;
    netsnmp_mirror_parsed *scratch;
    void           *contents;
    netsnmp_mirror_batch noted;
    uint32_t        arrival;
    int             disturbed;
    int             error;
};

void
netsnmp_mirror_contents_free(int store, void *contents)
{
    if (store == NETSNMP_MIRROR_ROUTES)
        netsnmp_mirror_routes_free(contents);
    else
        netsnmp_btree_free(contents);
}

netsnmp_mirror_dump *
netsnmp_mirror_dump_new(int store, unsigned max_passes,
                        netsnmp_mirror_parsed *scratch)
{
    netsnmp_mirror_dump *dump = calloc(1, sizeof(*dump));

    if (!dump)
        return NULL;
    dump->store = store;
    dump->max_passes = max_passes;
    dump->scratch = scratch;
    if (store == NETSNMP_MIRROR_ROUTES) {
        dump->contents = netsnmp_mirror_routes_new();
    } else {
        const netsnmp_mirror_layout *layout = netsnmp_mirror_layout_of(store);

        dump->contents = netsnmp_btree_create(layout->facts, layout->key);
    }
    if (dump->contents)
        return dump;
    free(dump);
    return NULL;
}

void
netsnmp_mirror_dump_free(netsnmp_mirror_dump *dump)
{
    if (!dump)
        return;
    netsnmp_mirror_socket_close(dump->sock);
    netsnmp_mirror_contents_free(dump->store, dump->contents);
    netsnmp_mirror_batch_free(&dump->noted);
    free(dump);
}

/* Whether the change can make the kernel lose its place in a dump. */
static int
disturbs(const netsnmp_mirror_dump *dump, const netsnmp_mirror_event *event)
{
    const netsnmp_mirror_route *route = NETSNMP_MIRROR_RECORD(event);
    int             removed = event->flags & NETSNMP_MIRROR_REMOVED;

    switch (dump->store) {
    case NETSNMP_MIRROR_NEIGHBOURS:
        return 1;               /* additions too: they grow the hash table */
    case NETSNMP_MIRROR_ROUTES:
        /* IPv4 resumes by key; IPv6 restarts and skips by count. */
        return event->type == NETSNMP_MIRROR_ROUTE_EVENT &&
            route->path.family == NETSNMP_MIRROR_IPV6 &&
            (removed || (event->flags & NETSNMP_MIRROR_REPLACES)) &&
            (!dump->part || dump->part->family == AF_INET6);
    default:
        return removed;
    }
}

void
netsnmp_mirror_dump_note(netsnmp_mirror_dump *dump,
                         const netsnmp_mirror_event *event)
{
    if (dump->noted.used > MAX_NOTED ||
        netsnmp_mirror_batch_add(&dump->noted, event) < 0)
        dump->error = -ENOMEM;
    if (dump->passes && disturbs(dump, event))
        dump->disturbed = 1;
}

static int
apply(netsnmp_mirror_dump *dump, const netsnmp_mirror_event *event)
{
    const void     *facts = NETSNMP_MIRROR_RECORD(event);
    void           *record;

    if (dump->store == NETSNMP_MIRROR_ROUTES)
        return netsnmp_mirror_routes_apply(dump->contents, event);
    if (event->flags & NETSNMP_MIRROR_REMOVED) {
        netsnmp_btree_remove(dump->contents, facts);
        return 0;
    }
    record = netsnmp_btree_insert(dump->contents, facts, NULL);
    if (!record)
        return -ENOMEM;
    memcpy(record, facts, netsnmp_mirror_layout_of(dump->store)->facts);
    if (dump->store == NETSNMP_MIRROR_ADDRESSES)
        ((netsnmp_mirror_address *) record)->arrival = ++dump->arrival;
    return 0;
}

static int
take_message(const struct nlmsghdr *message, void *context)
{
    netsnmp_mirror_dump *dump = context;
    netsnmp_mirror_parsed *parsed = dump->scratch;
    int             rc;

    if ((message->nlmsg_flags & NLM_F_DUMP_INTR) &&
        dump->store != NETSNMP_MIRROR_ROUTES)
        dump->disturbed = 1;
    if (!netsnmp_mirror_parse(message, parsed) ||
        parsed->event.store != dump->store)
        return 0;
    rc = apply(dump, &parsed->event);
    return rc < 0 ? rc : 0;
}

/* A kernel without IPv6 would answer for every family it has instead. */
static int
kernel_lacks(const struct part *part)
{
    int             fd;

    if (part->family != AF_INET6)
        return 0;
    if (!netsnmp_mirror_parse_family(AF_INET6))
        return 1;
    fd = socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd >= 0)
        close(fd);
    return fd < 0 && errno == EAFNOSUPPORT;
}

/* Returns 1 once the part is requested, or 0 when the pass has no more. */
static int
request_part(netsnmp_mirror_dump *dump, const struct part *part)
{
    netsnmp_mirror_request request;
    int             rc;

    if (!part->family || kernel_lacks(part)) {
        dump->part = NULL;
        return 0;
    }
    dump->part = part;
    if (part->type == RTM_GETLINK) {
        netsnmp_mirror_request_link(&request, 0, 0);
    } else {
        uint8_t        *family =
            netsnmp_mirror_request_begin(&request, part->type, 1,
                                         part->header_size);

        *family = part->family == ANY_FAMILY ? AF_UNSPEC : part->family;
    }
    rc = netsnmp_mirror_socket_send(dump->sock, &request);
    return rc < 0 ? rc : 1;
}

static int
begin_pass(netsnmp_mirror_dump *dump)
{
    const struct part *first = parts[dump->store];
    netsnmp_mirror_request barrier;
    int             rc;

    netsnmp_mirror_socket_close(dump->sock);
    rc = netsnmp_mirror_socket_open(&dump->sock, NETLINK_ROUTE);
    if (rc < 0)
        return rc;
    if (dump->passes && dump->store != NETSNMP_MIRROR_LINKS)
        netsnmp_mirror_socket_limit(dump->sock, LARGEST_DATAGRAM -
                                    dump->passes * (size_t) DATAGRAM_STEP);
    /*
     * An event is sent before the flush that it sets off, and a dump can get
     * in between.  Asking for one link waits for the lock that covers both.
     */
    netsnmp_mirror_request_link(&barrier, 1, 0);
    rc = netsnmp_mirror_socket_query(dump->sock, &barrier, NULL, NULL);
    if (rc < 0 && rc != -ENODEV && rc != -EMSGSIZE)
        return rc;

    if (dump->passes++ && dump->store == NETSNMP_MIRROR_ROUTES)
        first += 2;             /* only IPv6 is ever disturbed */
    dump->disturbed = 0;
    return request_part(dump, first);
}

int
netsnmp_mirror_dump_read(netsnmp_mirror_dump *dump)
{
    int             rc;

    if (dump->error)
        return dump->error;
    if (!dump->part)
        return begin_pass(dump);
    rc = netsnmp_mirror_socket_answer(dump->sock, take_message, dump);
    if (dump->part->type == ABI_RTM_GETNEXTHOP &&
        (rc == -EOPNOTSUPP || rc == -EINVAL))
        rc = 0;                 /* a kernel older than nexthop objects */
    return rc != 0 ? rc : request_part(dump, dump->part + 1);
}

int
netsnmp_mirror_dump_repeat(const netsnmp_mirror_dump *dump)
{
    return dump->disturbed && dump->passes < dump->max_passes;
}

int
netsnmp_mirror_dump_finish(netsnmp_mirror_dump *dump,
                           netsnmp_mirror_snapshot *snapshot)
{
    const netsnmp_mirror_event *event;
    int             inexact = dump->disturbed;

    if (dump->error)
        return dump->error;
    while ((event = netsnmp_mirror_batch_take(&dump->noted)) != NULL) {
        int             rc = apply(dump, event);

        if (rc < 0)
            return rc;
        if (rc & NETSNMP_MIRROR_ORDER_MATTERED)
            inexact = 1;
    }
    if (dump->store == NETSNMP_MIRROR_ROUTES)
        netsnmp_mirror_routes_purge(dump->contents, (size_t) -1);
    snapshot->contents = dump->contents;
    snapshot->passes = dump->passes;
    dump->contents = NULL;
    return inexact;
}
