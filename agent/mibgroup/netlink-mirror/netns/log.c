/* What an instance tells the log.  Names from the host stay out of it. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <arpa/inet.h>
#include <net/if.h>

#include "../kernel/abi.h"
#include "netns.h"

#define COMPLAINT_WINDOW NETSNMP_MIRROR_SECONDS(60)
#define COMPLAINTS_IN_WINDOW 3
#define TEXT_SIZE 256
#define CARRIER_FLAGS ((uint32_t) (IFF_RUNNING | ABI_IFF_LOWER_UP | ABI_IFF_DORMANT))
#define TOKEN "netlinkMirror"

const char     *
netsnmp_mirror_store_name(int store)
{
    static const char *const names[NETSNMP_MIRROR_STORES] = {
        "links", "addresses", "routes", "neighbours", "forwarding entries"
    };

    return names[store];
}

void
netsnmp_mirror_complain(netsnmp_mirror_netns *netns, netsnmp_mirror_limiter *limiter,
                        const char *what, const char *subject, int error)
{
    const netsnmp_mirror_place *place = netns->place;

    if (place && error == NETSNMP_MIRROR_PLACE_GONE) {
        netns->place_has_gone = 1;
        return;
    }
    /* Any other trouble is the agent's own, and comes to thousands of places at once. */
    if (place && netns->commons && error != NETSNMP_MIRROR_TOO_MANY_ROWS)
        limiter = &netns->commons->places_limiter;
    if (!netsnmp_mirror_may_log(limiter, COMPLAINTS_IN_WINDOW, COMPLAINT_WINDOW))
        return;
    if (!place)
        snmp_log(LOG_WARNING, "netlink mirror: %s %s: %s\n", what, subject, strerror(error));
    else if (error == NETSNMP_MIRROR_TOO_MANY_ROWS)
        snmp_log(LOG_WARNING, "netlink mirror: context %s has over %lu %s, and is refused "
                 "them; see netlinkContextRows\n", place->name,
                 (unsigned long) place->row_limit, subject);
    else
        snmp_log(LOG_WARNING, "netlink mirror: %s %s in context %s: %s\n", what, subject,
                 place->name, strerror(error));
}

void
netsnmp_mirror_limit_reached(netsnmp_mirror_netns *netns,
                             enum netsnmp_mirror_limit limit)
{
    if (netns->limits_logged & 1U << limit)
        return;
    netns->limits_logged |= 1U << limit;
    if (limit == NETSNMP_MIRROR_TOO_MANY_HOPS)
        snmp_log(LOG_WARNING, "netlink mirror: a route has more than %d hops; "
                 "the rest may not be shown\n", NETSNMP_MIRROR_MAX_HOPS);
    else
        snmp_log(LOG_WARNING, "netlink mirror: a route is too large for the kernel "
                 "to list; those after it are known only from their events\n");
}

/* Naming the token is enough, since the library's switch would slow every request. */
static int
is_traced(void)
{
    int             debugging = snmp_get_do_debugging(), traced = 0;

#ifndef NETSNMP_NO_DEBUGGING
    snmp_set_do_debugging(debugging || debug_num_tokens);
    traced = debug_is_token_registered(TOKEN) == SNMPERR_SUCCESS;
#endif
    snmp_set_do_debugging(debugging);
    return traced;
}

void
netsnmp_mirror_trace_dump(const netsnmp_mirror_sync *sync, const char *what, const char *why,
                          size_t rows, uint32_t ms)
{
    if (is_traced())
        snmp_log(LOG_DEBUG, TOKEN ": %s of %s: %s; %lu rows, %u passes, %u ms\n", what,
                 netsnmp_mirror_store_name(sync->store), why, (unsigned long) rows,
                 sync->dump->passes, ms);
}

static const char *
printed(int family, const uint8_t *address, char text[INET6_ADDRSTRLEN])
{
    return family ? inet_ntop(family == NETSNMP_MIRROR_IPV4 ? AF_INET : AF_INET6,
                              address, text, INET6_ADDRSTRLEN) : "none";
}

static void
describe_link(const netsnmp_mirror_link *before, const netsnmp_mirror_link *after,
              char *text)
{
#define FIELD(name) \
    { " " #name, offsetof(netsnmp_mirror_link, name), sizeof(before->name) }
    static const struct {
        const char     *name;
        size_t          offset, size;
    } fields[] = {
        FIELD(name), FIELD(oper_state), FIELD(carrier_changes),
        FIELD(mtu), FIELD(hardware_type), FIELD(hardware_address), FIELD(master),
        FIELD(parent), FIELD(promiscuous), FIELD(has_device), FIELD(alias)
    };
    const netsnmp_mirror_link *link = after ? after : before;
    size_t          i;

    snprintf(text, TEXT_SIZE, "link %u kind %s flags %#x:", link->if_index,
             link->kind[0] ? link->kind : "none", link->flags);
    if (before && after && (before->flags ^ after->flags) & CARRIER_FLAGS)
        strlcat(text, " carrier", TEXT_SIZE);
    if (before && after && (before->flags ^ after->flags) & ~CARRIER_FLAGS)
        strlcat(text, " flags", TEXT_SIZE);
    for (i = 0; before && after && i < sizeof(fields) / sizeof(fields[0]); i++)
        if (memcmp((const char *) before + fields[i].offset,
                   (const char *) after + fields[i].offset, fields[i].size) != 0)
            strlcat(text, fields[i].name, TEXT_SIZE);
}

static void
describe_fdb_entry(const netsnmp_mirror_fdb_entry *entry, char *text)
{
    const uint8_t  *mac = entry->address;

    snprintf(text, TEXT_SIZE, "entry %02x:%02x:%02x:%02x:%02x:%02x database %u link %u",
             mac[0], mac[1], mac[2], mac[3], mac[4], mac[5],
             netsnmp_mirror_get32(entry->database), entry->if_index);
}

static void
describe_address(const netsnmp_mirror_netns *netns, const netsnmp_mirror_address *address,
                 char *text)
{
    const netsnmp_mirror_link *link = netsnmp_mirror_link_at(netns, address->if_index);
    char            ip[INET6_ADDRSTRLEN];

    snprintf(text, TEXT_SIZE, "address %s/%u link %u flags %#x%s",
             printed(address->family, address->local, ip), address->prefix_length,
             address->if_index, address->flags,
             link && !(link->flags & IFF_UP) ? " on a link that is down" : "");
}

static void
describe_object(const netsnmp_mirror_sync *sync, const void *before, const void *after,
                char *text)
{
    const netsnmp_mirror_neighbour *neighbour = after ? after : before;
    char            ip[INET6_ADDRSTRLEN];

    if (sync->store == NETSNMP_MIRROR_LINKS)
        describe_link(before, after, text);
    else if (sync->store == NETSNMP_MIRROR_FDB)
        describe_fdb_entry(after ? after : before, text);
    else if (sync->store == NETSNMP_MIRROR_ADDRESSES)
        describe_address(sync->netns, after ? after : before, text);
    else
        snprintf(text, TEXT_SIZE, "neighbour %s link %u state %#x",
                 printed(neighbour->family, neighbour->address, ip),
                 neighbour->if_index, neighbour->state);
}

static void
describe_route(const netsnmp_mirror_route_key *key, const netsnmp_mirror_path *path,
               char *text)
{
    const netsnmp_mirror_hop none = { 0 };
    const netsnmp_mirror_hop *hop = path->hop_count ? NETSNMP_MIRROR_HOPS(path) : &none;
    char            destination[INET6_ADDRSTRLEN], gateway[INET6_ADDRSTRLEN];

    if (!key)
        snprintf(text, TEXT_SIZE, "nexthop %u", path->nexthop_id);
    else
        snprintf(text, TEXT_SIZE,
                 "route %s/%u table %u metric %u protocol %u nexthop %u link %u via %s",
                 printed(key->family, key->destination, destination),
                 key->prefix_length, path->table, path->metric, path->protocol,
                 path->nexthop_id, hop->if_index,
                 printed((int) hop->gateway_family, hop->gateway, gateway));
}

static void
note_repair(netsnmp_mirror_sync *sync, const void *before, const void *after,
            const char *text)
{
    sync->status.repairs++;
    if (*text)
        snmp_log(LOG_DEBUG, TOKEN ": repair of %s: %s %s\n",
                 netsnmp_mirror_store_name(sync->store),
                 !before ? "added" : !after ? "removed" : "changed", text);
}

void
netsnmp_mirror_object_repaired(void *sync, const void *before, void *after)
{
    char            text[TEXT_SIZE] = "";

    if (is_traced())
        describe_object(sync, before, after, text);
    note_repair(sync, before, after, text);
}

void
netsnmp_mirror_route_repaired(void *sync, const netsnmp_mirror_route_key *key,
                              const netsnmp_mirror_path *held,
                              const netsnmp_mirror_path *dumped)
{
    char            text[TEXT_SIZE] = "";

    if (is_traced())
        describe_route(key, dumped ? dumped : held, text);
    note_repair(sync, held, dumped, text);
}
