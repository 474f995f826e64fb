/*
 * The patch set's name and version.  They are filled in from the project's
 * configure.ac as this file goes into the series.
 */
#ifndef NETSNMP_MIRROR_RELEASE_H
#define NETSNMP_MIRROR_RELEASE_H

#define NETSNMP_MIRROR_RELEASE "@PACKAGE_STRING@"

#endif                          /* NETSNMP_MIRROR_RELEASE_H */
