/*
 * Facts of a link that can change with no event: its alias while it is down,
 * and its promiscuity when a link above it needs a second unicast address.
 */
#ifndef NETSNMP_MIRROR_SILENT_FACTS_H
#define NETSNMP_MIRROR_SILENT_FACTS_H

#include "samples.h"

typedef struct netsnmp_mirror_silent_facts {
    char            alias[sizeof(((netsnmp_mirror_link *) 0)->alias)];
    uint8_t         promiscuous;
} netsnmp_mirror_silent_facts;

extern const netsnmp_mirror_source netsnmp_mirror_silent_link_facts;

#endif                          /* NETSNMP_MIRROR_SILENT_FACTS_H */
