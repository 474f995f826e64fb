#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <linux/netlink.h>

#include "silent_facts.h"
#include "parse.h"

static void
copy_facts(netsnmp_mirror_silent_facts *facts, const netsnmp_mirror_link *link)
{
    memcpy(facts->alias, link->alias, sizeof(facts->alias));
    facts->promiscuous = link->promiscuous;
}

static const netsnmp_mirror_link *
link_in(const struct nlmsghdr *message, netsnmp_mirror_parsed *parsed)
{
    return netsnmp_mirror_parse(message, parsed) &&
        parsed->event.type == NETSNMP_MIRROR_LINK_EVENT ?
        &parsed->as.link.link : NULL;
}

static int
take_one(const struct nlmsghdr *message, void *facts)
{
    netsnmp_mirror_parsed parsed;
    const netsnmp_mirror_link *link = link_in(message, &parsed);

    if (!link)
        return -ENODATA;
    copy_facts(facts, link);
    return 0;
}

static int
take_any(const struct nlmsghdr *message, void *samples)
{
    netsnmp_mirror_parsed parsed;
    const netsnmp_mirror_link *link = link_in(message, &parsed);
    void           *facts;

    if (!link || (!link->alias[0] && !link->promiscuous))
        return 0;
    facts = netsnmp_mirror_samples_add(samples, link->if_index, NULL);
    if (!facts)
        return -ENOMEM;
    copy_facts(facts, link);
    return 0;
}

static int
fetch_one(netsnmp_mirror_socket *sock, const netsnmp_mirror_link *link,
          void *facts)
{
    netsnmp_mirror_request request;

    netsnmp_mirror_request_link(&request, link->if_index, 0);
    return netsnmp_mirror_socket_query(sock, &request, take_one, facts);
}

static int
fetch_all(netsnmp_mirror_socket *sock, netsnmp_mirror_samples *samples)
{
    netsnmp_mirror_request request;

    netsnmp_mirror_request_link(&request, 0, 0);
    return netsnmp_mirror_socket_query(sock, &request, take_any, samples);
}

const netsnmp_mirror_source netsnmp_mirror_silent_link_facts = {
    sizeof(netsnmp_mirror_silent_facts),
    NETSNMP_MIRROR_ABSENT_IS_ZERO | NETSNMP_MIRROR_KEEP_OLD,
    NETLINK_ROUTE, NETLINK_ROUTE, fetch_one, fetch_all
};
