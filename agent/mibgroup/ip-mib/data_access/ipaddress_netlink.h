/*
 * Finding and deleting one address, by its interface and its value.
 */
#ifndef NETSNMP_IPADDRESS_NETLINK_H
#define NETSNMP_IPADDRESS_NETLINK_H

config_require(util_funcs/rtnl_request);

struct netsnmp_ipaddress_s;

/* Whether the interface is known to lack this address. */
int             netsnmp_netlink_ipaddress_is_new(const struct netsnmp_ipaddress_s *entry);

/* Whether the address is there, and can be deleted without any other. */
int             netsnmp_netlink_ipaddress_can_delete(const struct netsnmp_ipaddress_s *entry);

/* Whether it would be the only IPv4 address of an interface that has IPv4 routes. */
int             netsnmp_netlink_ipaddress_would_own_routes(const struct netsnmp_ipaddress_s *entry);

/* Returns 0 once the address is gone, or -1. */
int             netsnmp_netlink_ipaddress_delete(const struct netsnmp_ipaddress_s *entry);

#endif /* NETSNMP_IPADDRESS_NETLINK_H */
