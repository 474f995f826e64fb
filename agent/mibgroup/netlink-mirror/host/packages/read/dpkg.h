/* The packages that dpkg knows. */
#ifndef NETSNMP_MIRROR_DPKG_H
#define NETSNMP_MIRROR_DPKG_H

#include <time.h>

#include "netlink-mirror/model/records.h"
#include "netlink-mirror/base/reader.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_package {
    uint8_t         number[4];  /* the key: its place in dpkg's list, from 1 */
    char            name[64];   /* NAME_VERSION_ARCHITECTURE */
    int             essential;
    time_t          changed;
} netsnmp_mirror_package;

/* Gives a B+-tree of these. */
extern const netsnmp_mirror_reader netsnmp_mirror_dpkg_packages;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_DPKG_H */
