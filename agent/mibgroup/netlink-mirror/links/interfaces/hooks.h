/* What stock's ifTable calls. */
#ifndef NETSNMP_MIRROR_INTERFACE_HOOKS_H
#define NETSNMP_MIRROR_INTERFACE_HOOKS_H

#pragma GCC visibility push(hidden)

/*
 * If the mirror is active, takes over ifTable's cache and returns the
 * container to use; else returns NULL.  The settings are read when needed.
 */
netsnmp_container *netsnmp_mirror_serve_interfaces(netsnmp_cache *cache, int *fadeout,
                                                   const int *replace_old);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_INTERFACE_HOOKS_H */
