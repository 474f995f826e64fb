/* The packages that rpm knows. */
#ifndef NETSNMP_MIRROR_RPM_H
#define NETSNMP_MIRROR_RPM_H

#include "dpkg.h"

#pragma GCC visibility push(hidden)

/* Gives the same B+-tree as dpkg's, with names of the form NAME-VERSION-RELEASE. */
extern const netsnmp_mirror_reader netsnmp_mirror_rpm_packages;

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_RPM_H */
