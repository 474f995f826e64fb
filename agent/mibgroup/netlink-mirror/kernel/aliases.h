/* A link's alias, which changes with no event while the link is down. */
#ifndef NETSNMP_MIRROR_ALIASES_H
#define NETSNMP_MIRROR_ALIASES_H

#include "samples.h"

/* The value is a string, as in netsnmp_mirror_link. */
extern const netsnmp_mirror_source netsnmp_mirror_aliases;

#endif                          /* NETSNMP_MIRROR_ALIASES_H */
