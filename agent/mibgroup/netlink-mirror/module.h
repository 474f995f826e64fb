/*
 * The netlink mirror: links, addresses, routes and neighbours, kept in memory
 * and current by following rtnetlink.  Each folder includes only those above it:
 *
 *   base/     the clock, the event loop and the worker threads
 *   model/    records, their stores, and what an event means for them
 *   kernel/   sockets, parsers and dumps
 *   opener/   the process that keeps the privilege to enter namespaces
 *   host/     readers of sockets, mounts, processes and disks
 *   netns/    the instance: one namespace's stores, audits and samples
 *   index/    which rows the stores make, in the order of their OIDs
 *   mib/      a file for each table, and the handler that parks requests
 *   stock/    all that touches stock's modules: SETs, persistence, traps
 *   context/  namespaces and VRFs as SNMP contexts
 *
 * This is the entry point, which stock's modules call.  Only the files beside
 * it hold variables of their own.
 */
#ifndef NETSNMP_MIRROR_MODULE_H
#define NETSNMP_MIRROR_MODULE_H

#include "mib/tables.h"
#include "request/front.h"

#pragma GCC visibility push(hidden)

/* Called before any module's initialisation, whatever -I says. */
void            netsnmp_mirror_setup(void);

/*
 * NULL while the mirror serves the tables, else why it does not.  Settled
 * before SNMP_CALLBACK_PRE_READ_CONFIG, but after modules are initialised.
 */
const char     *netsnmp_mirror_fallback_reason(void);
#define netsnmp_mirror_active() (netsnmp_mirror_fallback_reason() == NULL)

/* NULL unless the mirror has been started.  Unlike the above, it starts nothing. */
netsnmp_mirror_netns *netsnmp_mirror_instance(void);

/* Has the agent's main loop run this one whenever it has work.  Returns 0 or -errno. */
int             netsnmp_mirror_attach_loop(netsnmp_mirror_loop *loop);

/* Fills in a state that is all zero. */
void            netsnmp_mirror_get_state(netsnmp_mirror_state *state);

/*
 * Puts a table in front of stock's registrations for it, if and when the mirror
 * is active.  Call it where the stock module is initialised.  module may be NULL.
 */
void            netsnmp_mirror_serve(const netsnmp_mirror_table *table,
                                     const netsnmp_mirror_stock_module *module);

/*
 * Registers a read-only table that stock does not have, while the mirror is active
 * and is_wanted() holds.  That is asked whenever the configuration has been read.
 */
void            netsnmp_mirror_offer(const netsnmp_mirror_table *table, int (*is_wanted)(void));

/* The n'th table of those two kinds, whether or not it is registered; NULL after the last. */
const netsnmp_mirror_served *netsnmp_mirror_served_table(size_t n);

/*
 * If the mirror is active, takes over ifTable's cache and returns the
 * container to use; else returns NULL.  The settings are read when needed.
 */
netsnmp_container *netsnmp_mirror_serve_interfaces(netsnmp_cache *cache, int *fadeout,
                                                   const int *replace_old);

/* directives.c: what a build without libmnl has too. */

extern netsnmp_mirror_settings netsnmp_mirror_config;

void            netsnmp_mirror_register_directives(void);
/* Sets *wanted from a line of yes or no.  A bad one is reported, and changes nothing. */
void            netsnmp_mirror_parse_opt_in(const char *token, const char *line, int *wanted);
/* The one line that says why the loaders serve. */
void            netsnmp_mirror_log_fallback(const char *reason);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_MODULE_H */
