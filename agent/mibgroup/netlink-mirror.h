/* The netlink mirror's core.  Each table brings itself in. */
#ifndef _MIBGROUP_NETLINK_MIRROR_H
#define _MIBGROUP_NETLINK_MIRROR_H

config_require(netlink-mirror/settings);

#ifdef HAVE_LIBMNL
config_require(if-mib/data_access/interface);
config_require(netlink-mirror/mirror);
config_require(netlink-mirror/timer);

config_require(netlink-mirror/kernel/attributes);
config_require(netlink-mirror/kernel/batch);
config_require(netlink-mirror/kernel/counters);
config_require(netlink-mirror/kernel/dump);
config_require(netlink-mirror/kernel/link_modes);
config_require(netlink-mirror/kernel/parse);
config_require(netlink-mirror/kernel/parse_route);
config_require(netlink-mirror/kernel/queue);
config_require(netlink-mirror/kernel/reader);
config_require(netlink-mirror/kernel/records);
config_require(netlink-mirror/kernel/samples);
config_require(netlink-mirror/kernel/schedule);
config_require(netlink-mirror/kernel/socket);
config_require(netlink-mirror/kernel/worker);

config_require(netlink-mirror/store/links);
config_require(netlink-mirror/store/live_routes);
config_require(netlink-mirror/store/objects);
config_require(netlink-mirror/store/paths);
config_require(netlink-mirror/store/pump);
config_require(netlink-mirror/store/route_doubts);
config_require(netlink-mirror/store/route_events);
config_require(netlink-mirror/store/routes);
config_require(netlink-mirror/store/sampler);

config_require(netlink-mirror/handler/codec);
config_require(netlink-mirror/handler/front);
config_require(netlink-mirror/handler/table);
#else
config_require(netlink-mirror/unavailable);
#endif

#endif                          /* _MIBGROUP_NETLINK_MIRROR_H */
