#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/netlink.h>

#include "aliases.h"
#include "parse.h"

#define ALIAS_SIZE sizeof(((netsnmp_mirror_link *) 0)->alias)

static const netsnmp_mirror_link *
link_in(const struct nlmsghdr *message, netsnmp_mirror_parsed *parsed)
{
    return netsnmp_mirror_parse(message, parsed) &&
        parsed->event.type == NETSNMP_MIRROR_LINK_EVENT ?
        &parsed->as.link.link : NULL;
}

static int
take_one(const struct nlmsghdr *message, void *alias)
{
    netsnmp_mirror_parsed parsed;
    const netsnmp_mirror_link *link = link_in(message, &parsed);

    if (!link)
        return -ENODATA;
    memcpy(alias, link->alias, ALIAS_SIZE);
    return 0;
}

static int
take_any(const struct nlmsghdr *message, void *samples)
{
    netsnmp_mirror_parsed parsed;
    const netsnmp_mirror_link *link = link_in(message, &parsed);
    void           *alias;

    if (!link || !link->alias[0])
        return 0;
    alias = netsnmp_mirror_samples_add(samples, link->if_index, NULL);
    if (!alias)
        return -ENOMEM;
    memcpy(alias, link->alias, ALIAS_SIZE);
    return 0;
}

static int
fetch_one(netsnmp_mirror_socket *sock, const netsnmp_mirror_link *link,
          void *alias)
{
    netsnmp_mirror_request request;

    netsnmp_mirror_request_link(&request, link->if_index, 0);
    return netsnmp_mirror_socket_query(sock, &request, take_one, alias);
}

static int
fetch_all(netsnmp_mirror_socket *sock, netsnmp_mirror_samples *samples)
{
    netsnmp_mirror_request request;

    netsnmp_mirror_request_link(&request, 0, 0);
    return netsnmp_mirror_socket_query(sock, &request, take_any, samples);
}

const netsnmp_mirror_source netsnmp_mirror_aliases = {
    ALIAS_SIZE, NETSNMP_MIRROR_ABSENT_IS_ZERO | NETSNMP_MIRROR_KEEP_OLD,
    NETLINK_ROUTE, NETLINK_ROUTE, fetch_one, fetch_all
};
