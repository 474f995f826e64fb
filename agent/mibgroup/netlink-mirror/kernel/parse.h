/* One parser for dumps and events.  It allocates nothing. */
#ifndef NETSNMP_MIRROR_PARSE_H
#define NETSNMP_MIRROR_PARSE_H

#include "../model/records.h"

#pragma GCC visibility push(hidden)

struct nlattr;
struct nlmsghdr;

/* Room for the largest event. */
typedef struct netsnmp_mirror_parsed {
    netsnmp_mirror_event event;
    union {
        netsnmp_mirror_link_news link;
        netsnmp_mirror_address address;
        netsnmp_mirror_neighbour neighbour;
        netsnmp_mirror_fdb_entry fdb_entry;
        struct {
            netsnmp_mirror_route route;
            netsnmp_mirror_hop hops[NETSNMP_MIRROR_MAX_HOPS];
        } routing;
    } as;
} netsnmp_mirror_parsed;

/*
 * Turns a message, whose nlmsg_len the caller has checked, into an event.
 * Returns 0 for one that is malformed or of no interest.  Of IPv4's tables other
 * than the main one, only default routes are of interest without all_tables.
 */
int             netsnmp_mirror_parse(const struct nlmsghdr *message,
                                     netsnmp_mirror_parsed *parsed, int all_tables);

/* A struct rtnl_link_stats64 into a netsnmp_mirror_counters; 0 if it is absent or short. */
int             netsnmp_mirror_parse_counters(const struct nlattr *attribute, void *counters);

/* NETSNMP_MIRROR_IPV4 or _IPV6 for an AF_ value, else 0. */
uint8_t         netsnmp_mirror_parse_family(unsigned family);

/* Parts of netsnmp_mirror_parse(): they return the record's size, or 0. */
size_t          netsnmp_mirror_parse_route(const struct nlmsghdr *message,
                                           netsnmp_mirror_parsed *parsed, int all_tables);
size_t          netsnmp_mirror_parse_nexthop(const struct nlmsghdr *message,
                                             netsnmp_mirror_parsed *parsed);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PARSE_H */
