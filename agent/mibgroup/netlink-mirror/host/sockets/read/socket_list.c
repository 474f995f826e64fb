#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <libmnl/libmnl.h>
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>

#include "netlink-mirror/base/workers.h"
#include "netlink-mirror/kernel/dump.h"
#include "netlink-mirror/kernel/proc.h"
#include "netlink-mirror/kernel/socket.h"
#include "socket_list.h"

enum { UDP = 1, ONLY_LISTENERS = 2, WITH_OWNERS = 4 };

/* Later states would bring sockets that are only bound, which /proc/net lacks. */
#define ALL_STATES ((1U << (TCP_CLOSING + 1)) - 1)

typedef struct reading {
    netsnmp_mirror_array *sockets;
    uint8_t         family, protocol;
    uint32_t        states;
} reading;

static void
set_end(netsnmp_mirror_inet_end *end, int family, const uint32_t *address, unsigned port)
{
    memcpy(end->address, address, NETSNMP_MIRROR_ADDRESS_SIZE(family));
    end->port[0] = (uint8_t) (port >> 8);
    end->port[1] = (uint8_t) port;
}

static int
add(const reading *self, const struct inet_diag_msg *found)
{
    netsnmp_mirror_inet_socket *added = netsnmp_mirror_array_add(self->sockets, sizeof(*added));

    if (!added)
        return -ENOMEM;
    added->family = self->family;
    set_end(&added->local, self->family, found->id.idiag_src, ntohs(found->id.idiag_sport));
    set_end(&added->remote, self->family, found->id.idiag_dst, ntohs(found->id.idiag_dport));
    netsnmp_mirror_put32(added->instance, self->protocol == IPPROTO_UDP ?
                         found->idiag_inode : (uint32_t) self->sockets->count);
    added->state = found->idiag_state;
    added->inode = found->idiag_inode;
    return 0;
}

static int
take_message(const struct nlmsghdr *message, void *self)
{
    return mnl_nlmsg_get_payload_len(message) < sizeof(struct inet_diag_msg) ?
        -EBADMSG : add(self, mnl_nlmsg_get_payload(message));
}

static int
ask_sock_diag(reading *self)
{
    netsnmp_mirror_request request;
    struct inet_diag_req_v2 *header =
        netsnmp_mirror_request_begin(&request, SOCK_DIAG_BY_FAMILY, 1, sizeof(*header));

    header->sdiag_family = self->family == NETSNMP_MIRROR_IPV4 ? AF_INET : AF_INET6;
    header->sdiag_protocol = self->protocol;
    header->idiag_states = self->states;
    return netsnmp_mirror_ask(NETLINK_SOCK_DIAG, &request, take_message, self);
}

/* "0100007F:0016", in words of the host's byte order.  Returns what follows it. */
static const char *
parse_end(const char *text, uint32_t *address, uint16_t *port)
{
    char            word[9] = "", *end;
    size_t          i;

    text += strspn(text, " ");
    for (i = 0; i < 4 && strspn(text, "0123456789ABCDEF") >= 8; i++, text += 8)
        address[i] = (uint32_t) strtoul(memcpy(word, text, 8), NULL, 16);
    *port = htons((uint16_t) strtoul(text + (*text == ':'), &end, 16));
    return end;
}

static int
take_line(char *line, void *context)
{
    const reading  *self = context;
    const char     *rest = strchr(line, ':');
    struct inet_diag_msg found;
    char            state[3], inode[11];

    /* The heading has no number. */
    if (!rest || !strchr("0123456789", rest > line ? rest[-1] : ' '))
        return 0;
    memset(&found, 0, sizeof(found));
    rest = parse_end(rest + 1, found.id.idiag_src, &found.id.idiag_sport);
    rest = parse_end(rest, found.id.idiag_dst, &found.id.idiag_dport);
    if (sscanf(rest, "%2s %*s %*s %*s %*s %*s %10s", state, inode) != 2)
        return -EBADMSG;
    found.idiag_state = (uint8_t) (strtoul(state, NULL, 16) & 0xf);
    found.idiag_inode = (uint32_t) strtoul(inode, NULL, 10);
    return self->states & 1U << found.idiag_state ? add(self, &found) : 0;
}

/* tcp_diag and udp_diag are modules, which a kernel or a sandbox may lack. */
static int
read_family(reading *self, int family)
{
    size_t          count = self->sockets->count;
    char            path[32];
    int             rc;

    self->family = (uint8_t) family;
    rc = ask_sock_diag(self);
    if (rc == 0 || rc == -NETSNMP_MIRROR_TOO_MANY_ROWS)
        return rc;
    self->sockets->count = count;
    snprintf(path, sizeof(path), "/proc/net/%s%s", self->protocol == IPPROTO_UDP ?
             "udp" : "tcp", family == NETSNMP_MIRROR_IPV6 ? "6" : "");
    rc = netsnmp_mirror_read_lines(path, take_line, self);
    return rc == -ENOENT && family == NETSNMP_MIRROR_IPV6 ? 0 : rc;
}

static int
compare_keys(const void *one, const void *other)
{
    return memcmp(one, other, offsetof(netsnmp_mirror_inet_socket, state));
}

static int
find_owners(netsnmp_mirror_socket_list *list)
{
    const netsnmp_mirror_inet_socket *sockets = list->sockets.records;
    size_t          i;

    list->owners = netsnmp_mirror_owners_new();
    if (!list->owners)
        return -ENOMEM;
    for (i = 0; i < list->sockets.count; i++)
        if (sockets[i].inode && !netsnmp_btree_insert(list->owners, &sockets[i].inode, NULL))
            return -ENOMEM;
    return netsnmp_mirror_owners_find(list->owners);
}

static int
read_list(const netsnmp_mirror_reader *reader, void **contents)
{
    netsnmp_mirror_socket_list *list = *contents = calloc(1, sizeof(*list));
    reading         self = {
        .sockets = list ? &list->sockets : NULL,
        .protocol = reader->variant & UDP ? IPPROTO_UDP : IPPROTO_TCP,
        .states = reader->variant & ONLY_LISTENERS ? 1U << TCP_LISTEN : ALL_STATES
    };
    int             rc = list ? read_family(&self, NETSNMP_MIRROR_IPV4) : -ENOMEM;

#ifdef NETSNMP_ENABLE_IPV6
    if (rc == 0)
        rc = read_family(&self, NETSNMP_MIRROR_IPV6);
#endif
    if (rc < 0)
        return rc;
    netsnmp_mirror_array_sort(&list->sockets, sizeof(netsnmp_mirror_inet_socket), compare_keys);
    /* A search covers the whole host, so all places share one. */
    return reader->variant & WITH_OWNERS && !netsnmp_mirror_job_place() ? find_owners(list) : 0;
}

static void
free_list(void *contents)
{
    netsnmp_mirror_socket_list *list = contents;

    if (!list)
        return;
    netsnmp_btree_free(list->owners);
    free(list->sockets.records);
    free(list);
}

const netsnmp_mirror_reader
    netsnmp_mirror_tcp_sockets = { "TCP sockets", read_list, free_list, 0 },
    netsnmp_mirror_udp_sockets = { "UDP sockets", read_list, free_list, UDP },
    netsnmp_mirror_tcp_listeners =
        { "TCP listeners", read_list, free_list, ONLY_LISTENERS | WITH_OWNERS },
    netsnmp_mirror_udp_endpoints = { "UDP endpoints", read_list, free_list, UDP | WITH_OWNERS };
