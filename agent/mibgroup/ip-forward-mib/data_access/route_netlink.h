/*
 * Adding and deleting one IPv4 route of the main table.
 */
#ifndef NETSNMP_ROUTE_NETLINK_H
#define NETSNMP_ROUTE_NETLINK_H

config_require(util_funcs/rtnl_request);

struct netsnmp_route_s;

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
