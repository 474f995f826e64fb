/* IF-MIB's ifTable and ifXTable; ifNumber counts the container's rows. */
#ifndef NETSNMP_MIRROR_IF_TABLE_H
#define NETSNMP_MIRROR_IF_TABLE_H

config_require(netlink-mirror);
config_require(netlink-mirror/rows/if_container);
config_require(netlink-mirror/rows/if_entry);
config_require(netlink-mirror/rows/if_fading);
config_require(netlink-mirror/rows/if_rows);
config_require(netlink-mirror/rows/if_values);

/*
 * If the mirror is active, takes over ifTable's cache and returns the
 * container to use; else returns NULL.  The settings are read when needed.
 */
netsnmp_container *netsnmp_mirror_serve_interfaces(netsnmp_cache *cache,
                                                   const int *fadeout,
                                                   const int *fadeout_configured,
                                                   const int *replace_old);

#endif                          /* NETSNMP_MIRROR_IF_TABLE_H */
