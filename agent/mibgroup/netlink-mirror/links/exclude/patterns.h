/* A list of name patterns and kinds, and whether a link matches it. */
#ifndef NETSNMP_MIRROR_IF_PATTERNS_H
#define NETSNMP_MIRROR_IF_PATTERNS_H

#include "netlink-mirror/base/array.h"
#include "netlink-mirror/model/records.h"

#pragma GCC visibility push(hidden)

/* All zero is an empty list.  Lowering the count takes the last ones back. */
typedef netsnmp_mirror_array netsnmp_mirror_patterns;

/* Adds a kind or a shell pattern for names.  Returns NULL, or why it cannot. */
const char     *netsnmp_mirror_patterns_add(netsnmp_mirror_patterns *patterns, int is_kind,
                                            const char *text, size_t length);
/* A kernel or a module may have others. */
int             netsnmp_mirror_is_known_kind(const char *kind, size_t length);
int             netsnmp_mirror_patterns_match(const netsnmp_mirror_patterns *patterns,
                                              const netsnmp_mirror_link *link);
void            netsnmp_mirror_patterns_free(netsnmp_mirror_patterns *patterns);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_IF_PATTERNS_H */
