/*
 * An ifXTable line of the persistent file.  Stock reads as far as the $, so what
 * identifies the link comes after it:
 *
 *   ifXTable .2 14:0 18:"uplink" $ name:"eth0" mac:0x525400123456
 *
 * A link without a row has no index to give.  Its values come after the $ too, on
 * a line that only resets a column of the loopback link, which is always there:
 *
 *   ifXTable .1 14:0 $ name:"tap7" kind:"tun" absent:1798500000 14:0 18:"guest"
 */
#ifndef NETSNMP_MIRROR_STOCK_SAVED_LINE_H
#define NETSNMP_MIRROR_STOCK_SAVED_LINE_H

#include "saved_links.h"

#pragma GCC visibility push(hidden)

#define NETSNMP_MIRROR_SAVED_LINE_SIZE 512

/* With the token and no newline.  if_index is 0 for a link without a row. */
void            netsnmp_mirror_format_saved_line(char line[NETSNMP_MIRROR_SAVED_LINE_SIZE],
                                                 uint32_t if_index,
                                                 const netsnmp_mirror_saved_link *link);

/*
 * Reads what follows the token, and changes only what the line names.  Returns
 * NULL, or what is wrong with it.
 */
const char     *netsnmp_mirror_parse_saved_line(const char *line, uint32_t *if_index,
                                                netsnmp_mirror_saved_link *link);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_STOCK_SAVED_LINE_H */
