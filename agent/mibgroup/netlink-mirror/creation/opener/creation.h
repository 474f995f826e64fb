/* The opener's part in creating and destroying namespaces. */
#ifndef NETSNMP_MIRROR_OPENER_CREATION_H
#define NETSNMP_MIRROR_OPENER_CREATION_H

#include <string.h>

#include "netlink-mirror/contexts/opener/protocol.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_LONGEST_NEW_NAME 32

/* The agent checks this, and the opener again. */
static inline int
netsnmp_mirror_is_fit_for_creation(const char *name)
{
    size_t          length = strspn(name, "abcdefghijklmnopqrstuvwxyz"
                                    "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");

    return length && !name[length] && length <= NETSNMP_MIRROR_LONGEST_NEW_NAME &&
        !strchr("._-", name[0]);
}

/* A netsnmp_mirror_opener_rights's change. */
int             netsnmp_mirror_change_namespace(const netsnmp_mirror_opener_request *request,
                                                unsigned most);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_OPENER_CREATION_H */
