/* The installed packages, from dpkg.c or rpm.c. */
#ifndef NETSNMP_MIRROR_PACKAGE_LIST_H
#define NETSNMP_MIRROR_PACKAGE_LIST_H

#include <time.h>

#include "netlink-mirror/base/array.h"
#include "netlink-mirror/base/reader.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_package {
    uint32_t        number;     /* its place in the list, from 1 */
    char            name[64];   /* NAME_VERSION_ARCHITECTURE, or rpm's NAME-VERSION-RELEASE */
    int             essential;
    time_t          changed;
} netsnmp_mirror_package;

/* Gives a netsnmp_mirror_array of these, in the package manager's order. */
extern const netsnmp_mirror_reader netsnmp_mirror_packages;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_PACKAGE_LIST_H */
