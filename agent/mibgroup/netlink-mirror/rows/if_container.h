/* ifTable's rows as a netsnmp_container, for the stock code that reads them. */
#ifndef NETSNMP_MIRROR_IF_CONTAINER_H
#define NETSNMP_MIRROR_IF_CONTAINER_H

/* Rows can be found and visited, but not inserted or removed. */
netsnmp_container *netsnmp_mirror_if_container_new(void);

#endif                          /* NETSNMP_MIRROR_IF_CONTAINER_H */
