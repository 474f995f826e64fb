/* How another feature adds to contexts.  feature.c has these functions. */
#ifndef NETSNMP_MIRROR_CONTEXT_EXTENSION_H
#define NETSNMP_MIRROR_CONTEXT_EXTENSION_H

#include "trees.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_context_extension {
    /* Just before the opener starts.  May be NULL. */
    void            (*claim)(netsnmp_mirror_opener_rights *rights);
    /* Each time that the contexts' own tables have been registered. */
    void            (*plant)(netsnmp_mirror_trees *trees);
    struct netsnmp_mirror_context_extension *next;
} netsnmp_mirror_context_extension;

/* From a feature's setup. */
void            netsnmp_mirror_extend_contexts(netsnmp_mirror_context_extension *extension);
/* As the configuration says. */
int             netsnmp_mirror_wants_namespaces(void);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_CONTEXT_EXTENSION_H */
