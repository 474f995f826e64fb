/*
 * Adding and deleting one IPv4 route of the main table.
 */
#ifndef NETSNMP_ROUTE_NETLINK_H
#define NETSNMP_ROUTE_NETLINK_H

config_require(util_funcs/rtnl_request);

struct netsnmp_route_s;

/* A route as the kernel has it, with its first hop. */
typedef struct netsnmp_kernel_route {
    uint32_t        metric, if_index, gateway, source, nexthop_id;
    uint8_t         tos, scope, type, protocol;
    uint8_t         outgrows_row;       /* it has several hops, or an IPv6 gateway */
} netsnmp_kernel_route;

/* Nonzero ends the visit. */
typedef int     netsnmp_route_visitor(const netsnmp_kernel_route *route, void *context);

/*
 * The kernel can only list all routes, so a module that has a copy of them may stand in.
 * list visits those to the entry's prefix, in the kernel's order, or returns 0 if it cannot.
 */
typedef struct netsnmp_route_source {
    int             (*list)(void *source_context, const struct netsnmp_route_s *entry,
                            netsnmp_route_visitor *visit, void *context);
    void           *context;
} netsnmp_route_source;
extern netsnmp_route_source netsnmp_netlink_route_source;

/* These return 0 or -1. A metric of -1, for none, becomes the kernel's 0. */
int             netsnmp_netlink_route_create(struct netsnmp_route_s *entry);
int             netsnmp_netlink_route_undo_create(const struct netsnmp_route_s *entry);

/* Whether the route is there, and can be deleted without any other hop. */
int             netsnmp_netlink_route_can_delete(const struct netsnmp_route_s *entry);

/*
 * Routes that differ only in metric, or in the interface to their gateway, share
 * an index, and a walk shows the first. Give entry the values of that one.
 */
void            netsnmp_netlink_route_choose_first(struct netsnmp_route_s *entry);

/* Returns 0 once the route is gone, or -1. */
int             netsnmp_netlink_route_delete(const struct netsnmp_route_s *entry);

#endif /* NETSNMP_ROUTE_NETLINK_H */
