/* The netlink mirror's core.  Each table brings itself in. */
#ifndef _MIBGROUP_NETLINK_MIRROR_H
#define _MIBGROUP_NETLINK_MIRROR_H

config_require(netlink-mirror/descriptors);
config_require(netlink-mirror/directives);

#ifdef HAVE_LIBMNL
config_require(if-mib/data_access/interface);
config_require(netlink-mirror/module);

config_require(netlink-mirror/base/launch);
config_require(netlink-mirror/base/line);
config_require(netlink-mirror/base/loop);
config_require(netlink-mirror/base/survey);
config_require(netlink-mirror/base/workers);

config_require(netlink-mirror/model/batch);
config_require(netlink-mirror/model/objects);
config_require(netlink-mirror/model/paths);
config_require(netlink-mirror/model/records);
config_require(netlink-mirror/model/route_audit);
config_require(netlink-mirror/model/route_events);
config_require(netlink-mirror/model/route_losses);
config_require(netlink-mirror/model/routes);

config_require(netlink-mirror/kernel/attributes);
config_require(netlink-mirror/kernel/counters);
config_require(netlink-mirror/kernel/dump);
config_require(netlink-mirror/kernel/ether_errors);
config_require(netlink-mirror/kernel/ipv6_counters);
config_require(netlink-mirror/kernel/lifetimes);
config_require(netlink-mirror/kernel/link_modes);
config_require(netlink-mirror/kernel/parse);
config_require(netlink-mirror/kernel/parse_route);
config_require(netlink-mirror/kernel/proc);
config_require(netlink-mirror/kernel/proxies);
config_require(netlink-mirror/kernel/samples);
config_require(netlink-mirror/kernel/socket);
config_require(netlink-mirror/kernel/subscription);

config_require(netlink-mirror/netns/fetch);
config_require(netlink-mirror/netns/helper);
config_require(netlink-mirror/netns/log);
config_require(netlink-mirror/netns/netns);
config_require(netlink-mirror/netns/pump);
config_require(netlink-mirror/netns/sampler);
config_require(netlink-mirror/netns/snapshot);
config_require(netlink-mirror/netns/sync);

config_require(netlink-mirror/request/front);
config_require(netlink-mirror/request/oid);
config_require(netlink-mirror/request/parking);
config_require(netlink-mirror/request/served);
config_require(netlink-mirror/request/table);
config_require(netlink-mirror/request/values);

config_require(netlink-mirror/index/address_rows);
config_require(netlink-mirror/index/addressed_links);
config_require(netlink-mirror/index/ethtool_links);
config_require(netlink-mirror/index/if_detail);
config_require(netlink-mirror/index/if_fading);
config_require(netlink-mirror/index/if_rows);
config_require(netlink-mirror/index/if_values);
config_require(netlink-mirror/index/link_samples);
config_require(netlink-mirror/index/link_set);
config_require(netlink-mirror/index/route_counts);
config_require(netlink-mirror/index/route_detail);
config_require(netlink-mirror/index/route_gaps);
config_require(netlink-mirror/index/route_rows);

config_require(netlink-mirror/stock/links);
#else
config_require(netlink-mirror/unavailable);
#endif

#endif                          /* _MIBGROUP_NETLINK_MIRROR_H */
