#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/socket.h>
#include <linux/rtnetlink.h>

#include "../base/workers.h"
#include "../model/routes.h"
#include "abi.h"
#include "dump.h"
#include "proc.h"
#include "socket.h"

#define LARGEST_DATAGRAM 32768
#define DATAGRAM_STEP 2900
/*
 * For each port the kernel passes over all of the bridge's entries, and it keeps the
 * processor until a datagram is full.  Where pages are large it fills no less than this.
 */
#define FDB_DATAGRAM 8192
#define FDB_DATAGRAM_STEP 700
/*
 * It also finds its place anew for each datagram, which costs more once ports fill such a
 * datagram each.  One link in so many must, since the datagrams cannot be made small again.
 */
#define FDB_FULL_PORT 100
#define FDB_LINKS_A_FULL_PORT 64
#define RT6_STATS_ROUTES 3      /* the field's number */

netsnmp_mirror_dump *
netsnmp_mirror_dump_new(int store)
{
    const netsnmp_mirror_layout *layout = netsnmp_mirror_layout_of(store);
    netsnmp_mirror_dump *dump = malloc(sizeof(*dump));

    if (!dump)
        return NULL;
    memset(dump, 0, offsetof(netsnmp_mirror_dump, scratch));
    dump->store = store;
    if (store == NETSNMP_MIRROR_ROUTES)
        dump->contents = netsnmp_mirror_routes_new();
    else
        dump->contents = netsnmp_btree_create(layout->whole, layout->key);
    if (dump->contents)
        return dump;
    free(dump);
    return NULL;
}

void
netsnmp_mirror_dump_free(void *dump)
{
    netsnmp_mirror_dump *held = dump;

    if (held && held->store == NETSNMP_MIRROR_ROUTES)
        netsnmp_mirror_routes_free(held->contents);
    else if (held)
        netsnmp_btree_free(held->contents);
    free(held);
}

int
netsnmp_mirror_disturbs_dump(const netsnmp_mirror_event *event)
{
    const netsnmp_mirror_route *route = NETSNMP_MIRROR_RECORD(event);
    int             removed = event->flags & NETSNMP_MIRROR_REMOVED;

    switch (event->type) {
    case NETSNMP_MIRROR_NEIGHBOUR_EVENT:
        return 1;               /* additions too: they grow the hash table */
    case NETSNMP_MIRROR_ROUTE_EVENT:
        /* IPv4 resumes by key; IPv6 restarts and skips by count. */
        return route->path.family == NETSNMP_MIRROR_IPV6 &&
            (removed || (event->flags & NETSNMP_MIRROR_REPLACES));
    default:
        return removed;
    }
}

int
netsnmp_mirror_dump_apply(netsnmp_mirror_dump *dump, const netsnmp_mirror_event *event)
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
        ((netsnmp_mirror_address *) record)->rank = ++dump->arrivals;
    return 0;
}

static int
take_message(const struct nlmsghdr *message, void *context)
{
    netsnmp_mirror_dump *dump = context;
    netsnmp_mirror_event *event = &dump->scratch.event;

    if (message->nlmsg_type == RTM_NEWROUTE &&
        message->nlmsg_len >= NLMSG_LENGTH(sizeof(struct rtmsg)) &&
        ((const struct rtmsg *) (message + 1))->rtm_table == RT_TABLE_LOCAL)
        dump->saw_local_table = 1;
    if (!netsnmp_mirror_parse(message, &dump->scratch, dump->all_tables) ||
        event->store != dump->store ||
        (dump->stable && !dump->stable->renumber(dump->stable, event, NETSNMP_MIRROR_RESYNC_LATER)))
        return 0;
    dump->hops_lost |= event->flags & NETSNMP_MIRROR_HOPS_LOST;
    return netsnmp_mirror_dump_apply(dump, event);
}

int
netsnmp_mirror_kernel_has_ipv6(void)
{
    int             fd;

    if (!netsnmp_mirror_parse_family(AF_INET6))
        return 0;
    fd = socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd >= 0)
        close(fd);
    return fd >= 0 || errno != EAFNOSUPPORT;
}

static int
read_all(netsnmp_mirror_dump *dump, netsnmp_mirror_socket *sock, unsigned type,
         size_t header_size, uint8_t family)
{
    netsnmp_mirror_request request;
    int             rc;

    if (type == RTM_GETLINK)
        netsnmp_mirror_request_link(&request, 0, 0);
    else
        *(uint8_t *) netsnmp_mirror_request_begin(&request, type, 1, header_size) =
            family;
    rc = netsnmp_mirror_socket_query(sock, &request, take_message, dump);
    dump->interrupted |= netsnmp_mirror_socket_interrupted(sock);
    return rc;
}

static int
read_both_families(netsnmp_mirror_dump *dump, netsnmp_mirror_socket *sock,
                   unsigned type, size_t header_size)
{
    int             rc = read_all(dump, sock, type, header_size, AF_INET);

    return rc == 0 && netsnmp_mirror_kernel_has_ipv6() ?
        read_all(dump, sock, type, header_size, AF_INET6) : rc;
}

/*
 * A route too large for a datagram ends the dump, mostly with success.  The
 * local table comes last, so that has happened if it has routes that never came.
 */
static int
local_table_was_left_out(netsnmp_mirror_dump *dump, uint8_t family)
{
    netsnmp_mirror_request request;
    netsnmp_mirror_socket *sock;
    struct rtmsg   *header =
        netsnmp_mirror_request_begin(&request, RTM_GETROUTE, 1, sizeof(*header));

    if (dump->saw_local_table || netsnmp_mirror_socket_open(&sock, NETLINK_ROUTE) < 0)
        return 0;
    header->rtm_family = family;
    header->rtm_table = RT_TABLE_LOCAL;
    if (netsnmp_mirror_socket_strict(sock))
        netsnmp_mirror_socket_query(sock, &request, take_message, dump);
    netsnmp_mirror_socket_close(sock);
    return dump->saw_local_table;
}

static int
read_routes_of(netsnmp_mirror_dump *dump, netsnmp_mirror_socket *sock, uint8_t family)
{
    int             rc;

    dump->saw_local_table = 0;
    rc = read_all(dump, sock, RTM_GETROUTE, sizeof(struct rtmsg), family);
    /* Later passes have smaller datagrams, and only add to the first. */
    if (dump->passes == 1 &&
        (rc == -EMSGSIZE || (rc == 0 && local_table_was_left_out(dump, family))))
        dump->cut_families |= NETSNMP_MIRROR_BIT(netsnmp_mirror_parse_family(family));
    return rc == -EMSGSIZE ? 0 : rc;
}

static int
counts_other_ipv6_routes(const netsnmp_mirror_routes *routes)
{
    char            text[NETSNMP_MIRROR_PROC_FILE_SIZE], *at = text;
    unsigned long   count = 0;
    int             field;

    if (!netsnmp_mirror_read_proc("/proc/net/rt6_stats", text))
        return 0;
    for (field = 0; field <= RT6_STATS_ROUTES; field++)
        count = strtoul(at, &at, 16);
    return count != netsnmp_mirror_routes_size(routes, NETSNMP_MIRROR_IPV6);
}

static int
read_routes(netsnmp_mirror_dump *dump, netsnmp_mirror_socket *sock)
{
    int             rc =
        read_all(dump, sock, ABI_RTM_GETNEXTHOP, sizeof(struct abi_nhmsg), AF_UNSPEC);

    if (rc == -EOPNOTSUPP || rc == -EINVAL)
        rc = 0;                 /* a kernel older than nexthop objects */
    /* IPv4's dump is never disturbed. */
    if (rc == 0 && dump->passes == 1)
        rc = read_routes_of(dump, sock, AF_INET);
    if (rc == 0 && netsnmp_mirror_kernel_has_ipv6()) {
        rc = read_routes_of(dump, sock, AF_INET6);
        dump->lacks_ipv6 = counts_other_ipv6_routes(dump->contents);
    }
    return rc;
}

struct fdb_reader {
    netsnmp_mirror_dump *dump;
    netsnmp_mirror_socket *sock;
    int             port;
    size_t          entries, full_ports;
};

static int
take_fdb_message(const struct nlmsghdr *message, void *context)
{
    struct fdb_reader *reader = context;
    const struct ndmsg *header = (const struct ndmsg *) (message + 1);

    if (message->nlmsg_len >= NLMSG_LENGTH(sizeof(*header)) && header->ndm_ifindex != reader->port) {
        reader->port = header->ndm_ifindex;
        reader->entries = 0;
    }
    if (++reader->entries == FDB_FULL_PORT &&
        ++reader->full_ports * FDB_LINKS_A_FULL_PORT >= reader->dump->link_count)
        netsnmp_mirror_socket_limit(reader->sock,
                                    LARGEST_DATAGRAM - (reader->dump->passes - 1) * DATAGRAM_STEP);
    return take_message(message, reader->dump);
}

static int
read_fdb(netsnmp_mirror_dump *dump, netsnmp_mirror_socket *sock)
{
    struct fdb_reader reader = { .dump = dump, .sock = sock };
    netsnmp_mirror_request request;
    /* Every kernel takes this header; a struct ndmsg only since 4.19. */
    struct ifinfomsg *header =
        netsnmp_mirror_request_begin(&request, RTM_GETNEIGH, 1, sizeof(*header));
    int             rc;

    header->ifi_family = AF_BRIDGE;
    rc = netsnmp_mirror_socket_query(sock, &request, take_fdb_message, &reader);
    dump->interrupted |= netsnmp_mirror_socket_interrupted(sock);
    return rc;
}

static int
read_store(netsnmp_mirror_dump *dump, netsnmp_mirror_socket *sock)
{
    const netsnmp_mirror_place *place = netsnmp_mirror_job_place();

    if (netsnmp_mirror_is_part(place))
        return place->read_part(place, dump, sock);
    switch (dump->store) {
    case NETSNMP_MIRROR_LINKS:
        return read_all(dump, sock, RTM_GETLINK, 0, AF_UNSPEC);
    case NETSNMP_MIRROR_ADDRESSES:
        return read_both_families(dump, sock, RTM_GETADDR, sizeof(struct ifaddrmsg));
    case NETSNMP_MIRROR_ROUTES:
        return read_routes(dump, sock);
    case NETSNMP_MIRROR_FDB:
        return read_fdb(dump, sock);
    default:
        return read_both_families(dump, sock, RTM_GETNEIGH, sizeof(struct ndmsg));
    }
}

/*
 * A dump can get between an event and the flush that it sets off, or between a
 * change and its event.  Asking for one link waits for the lock over both.
 */
static int
wait_for_rtnl(netsnmp_mirror_socket *sock)
{
    netsnmp_mirror_request request;
    int             rc;

    /* A place replays no events on its dumps. */
    if (netsnmp_mirror_job_place())
        return 0;
    netsnmp_mirror_request_link(&request, 1, 0);
    rc = netsnmp_mirror_socket_query(sock, &request, NULL, NULL);
    return rc == -ENODEV || rc == -EMSGSIZE ? 0 : rc;
}

/* Each pass pauses at other objects.  A link can fill the largest datagram by itself. */
static int
open_for_pass(netsnmp_mirror_socket **sock, unsigned pass, int of_links)
{
    int             rc = netsnmp_mirror_socket_open(sock, NETLINK_ROUTE);

    if (rc == 0 && pass && !of_links)
        netsnmp_mirror_socket_limit(*sock, LARGEST_DATAGRAM - pass * (size_t) DATAGRAM_STEP);
    return rc;
}

int
netsnmp_mirror_ask(int protocol, netsnmp_mirror_request *request, netsnmp_mirror_message_fn *take,
                   void *context)
{
    netsnmp_mirror_socket *sock;
    int             rc = netsnmp_mirror_socket_open(&sock, protocol);

    if (rc == 0)
        rc = netsnmp_mirror_socket_query(sock, request, take, context);
    netsnmp_mirror_socket_close(sock);
    return rc;
}

int
netsnmp_mirror_dump_whole(netsnmp_mirror_request *request, netsnmp_mirror_message_fn *take,
                          void *context, int (*may_have_skipped)(void *), void *witness)
{
    int             of_links = ((struct nlmsghdr *) request)->nlmsg_type == RTM_GETLINK;
    int             rc = 0, again = 1;
    unsigned        pass;

    for (pass = 0; again && pass < NETSNMP_MIRROR_MAX_PASSES; pass++) {
        netsnmp_mirror_socket *sock;

        rc = open_for_pass(&sock, pass, of_links);
        if (rc == 0)
            rc = netsnmp_mirror_socket_query(sock, request, take, context);
        again = rc == 0 && (may_have_skipped ? may_have_skipped(witness) :
                            netsnmp_mirror_socket_interrupted(sock));
        netsnmp_mirror_socket_close(sock);
    }
    return rc;
}

void
netsnmp_mirror_dump_read(netsnmp_mirror_dump *dump)
{
    uint64_t        cpu = netsnmp_mirror_thread_cpu();
    netsnmp_mirror_socket *sock;
    int             rc = open_for_pass(&sock, dump->passes, dump->store == NETSNMP_MIRROR_LINKS);

    if (rc == 0 && dump->store == NETSNMP_MIRROR_FDB)
        netsnmp_mirror_socket_limit(sock, FDB_DATAGRAM + dump->passes * (size_t) FDB_DATAGRAM_STEP);
    dump->stable = dump->store == NETSNMP_MIRROR_LINKS ? NULL : netsnmp_mirror_job_stable();
    dump->passes++;
    dump->interrupted = 0;
    if (rc == 0)
        rc = wait_for_rtnl(sock);
    if (rc == 0)
        rc = read_store(dump, sock);
    dump->error = rc == 0 ? wait_for_rtnl(sock) : rc;
    netsnmp_mirror_socket_close(sock);
    dump->cpu += netsnmp_mirror_thread_cpu() - cpu;
}
