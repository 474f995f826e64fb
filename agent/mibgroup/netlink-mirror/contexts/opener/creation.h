/* The names that a manager may give.  The agent checks them, and the opener again. */
#ifndef NETSNMP_MIRROR_OPENER_CREATION_H
#define NETSNMP_MIRROR_OPENER_CREATION_H

#include <string.h>

#define NETSNMP_MIRROR_LONGEST_NEW_NAME 32

static inline int
netsnmp_mirror_is_fit_for_creation(const char *name)
{
    size_t          length = strspn(name, "abcdefghijklmnopqrstuvwxyz"
                                    "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");

    return length && !name[length] && length <= NETSNMP_MIRROR_LONGEST_NEW_NAME &&
        !strchr("._-", name[0]);
}

#endif                          /* NETSNMP_MIRROR_OPENER_CREATION_H */
