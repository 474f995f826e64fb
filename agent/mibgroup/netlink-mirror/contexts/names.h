/* The names of contexts, which are indexes too. */
#ifndef NETSNMP_MIRROR_CONTEXT_NAMES_H
#define NETSNMP_MIRROR_CONTEXT_NAMES_H

#include "netlink-mirror/request/oid.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_LONGEST_CONTEXT 32

/* Padded with zeros, so that memcmp() orders them as their indexes are. */
typedef struct netsnmp_mirror_context_name {
    uint8_t         length;
    char            text[NETSNMP_MIRROR_LONGEST_CONTEXT + 1];
} netsnmp_mirror_context_name;

/* Returns 0 for a text that is too long. */
int             netsnmp_mirror_name_as_is(netsnmp_mirror_context_name *name, const char *text);

/* Whether a name from the host can be a context's, in communities, logs and snmpd.conf. */
int             netsnmp_mirror_is_plain_name(const char *text);
/* Whether it has only characters that a name or a short form can have. */
int             netsnmp_mirror_could_be_name(const char *text);
/* For a name that is not plain: its start, a tilde, and its digest.  Returns 0 on failure. */
int             netsnmp_mirror_name_by_digest(netsnmp_mirror_context_name *name,
                                              const char *text);

void            netsnmp_mirror_name_index(const netsnmp_mirror_context_name *name,
                                          netsnmp_mirror_index *index);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CONTEXT_NAMES_H */
