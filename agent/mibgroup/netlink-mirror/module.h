/*
 * The netlink mirror: links, addresses, routes and neighbours, kept in memory
 * and current by following rtnetlink.  Each folder includes only those above it:
 *
 *   base/     the clock, the event loop and the worker threads
 *   model/    records, their stores, and what an event means for them
 *   kernel/   sockets, parsers and dumps
 *   netns/    the instance: one namespace's stores, audits and samples
 *   request/  the handler of every table, which parks requests and fronts stock's
 *   index/    which rows the stores make, in the order of their OIDs
 *   mib/      a file for each table of the stores
 *   stock/    SETs, which stock's modules carry out
 *
 * Then comes this entry point, which stock's modules call.  Every other folder is
 * a feature: see descriptors.h.
 */
#ifndef NETSNMP_MIRROR_MODULE_H
#define NETSNMP_MIRROR_MODULE_H

#include "descriptors.h"
#include "mib/tables.h"
#include "stock/modules.h"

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

/* The n'th table, served or offered, whether or not it is registered; NULL after the last. */
const netsnmp_mirror_served *netsnmp_mirror_served_table(size_t n);

/* NULL unless the mirror serves some table. */
netsnmp_mirror_loop *netsnmp_mirror_host_loop(void);

/* directives.c: what a build without libmnl has too. */

extern netsnmp_mirror_settings netsnmp_mirror_config;

void            netsnmp_mirror_register_directives(void);
/* For a line that has turned something on. */
void            netsnmp_mirror_warn_unless_active(const char *token);
/* The one line that says why the loaders serve. */
void            netsnmp_mirror_log_fallback(const char *reason);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_MODULE_H */
