/*
 * Net-SNMP keeps its contexts in a list that it searches for every request, and never
 * frees one.  So all namespaces share the registrations of one context, and all VRFs
 * those of another; each handler finds its instance by the name in the PDU.
 */
#ifndef NETSNMP_MIRROR_CONTEXT_TREES_H
#define NETSNMP_MIRROR_CONTEXT_TREES_H

#include "netlink-mirror/request/served.h"
#include "directory.h"

#pragma GCC visibility push(hidden)

/* Start with the registrations NULL. */
typedef struct netsnmp_mirror_trees {
    netsnmp_mirror_directory *directory;
    netsnmp_mirror_parking *parking;
    struct netsnmp_mirror_branch *branches;
} netsnmp_mirror_trees;

/* The registered context that stands in for this one. */
const char     *netsnmp_mirror_tree_of(const netsnmp_mirror_context *context);

/* Registers what only contexts have, and in the default context the tables that list them. */
void            netsnmp_mirror_trees_plant(netsnmp_mirror_trees *self);
/* One more table: for every context, or for the default one on the directory's instance. */
void            netsnmp_mirror_trees_add(netsnmp_mirror_trees *self,
                                         const netsnmp_mirror_table *table, int to_contexts);
/* Gives contexts a table of the default one, if it is about the network. */
void            netsnmp_mirror_trees_share(netsnmp_mirror_trees *self,
                                           const netsnmp_mirror_served *original);
/* No request may be parked. */
void            netsnmp_mirror_trees_clear(netsnmp_mirror_trees *self);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CONTEXT_TREES_H */
