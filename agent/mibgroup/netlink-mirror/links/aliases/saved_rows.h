/* Reads and writes ifXTable's part of the persistent file, in place of stock's code. */
#ifndef NETSNMP_MIRROR_STOCK_SAVED_ROWS_H
#define NETSNMP_MIRROR_STOCK_SAVED_ROWS_H

#include "saved_links.h"
#include "netlink-mirror/links/interfaces/stock_rows.h"

#pragma GCC visibility push(hidden)

/* Leaves the file to stock unless the instance serves ifXTable. */
void            netsnmp_mirror_take_saved_rows(netsnmp_mirror_netns *netns);

/* line is what follows the token. */
void            netsnmp_mirror_read_saved_row(netsnmp_mirror_netns *netns, const char *line);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_STOCK_SAVED_ROWS_H */
