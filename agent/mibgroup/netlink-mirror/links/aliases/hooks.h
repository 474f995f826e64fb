/*
 * Saved aliases while the mirror is off.  Stock's ifXTable then holds the rows, and
 * would restore a line by its ifIndex and forget which link it was for.
 */
#ifndef NETSNMP_MIRROR_SAVED_HOOKS_H
#define NETSNMP_MIRROR_SAVED_HOOKS_H

#pragma GCC visibility push(hidden)

struct netsnmp_mirror_saved_link;

/* Call it between stock's registration of the token and that of its callback. */
void            netsnmp_mirror_keep_saved_links(netsnmp_container *container);
/* Whether the save in progress has written this row already. */
int             netsnmp_mirror_has_saved_row(oid if_index);

/* For feature.c.  The others need the first to be true. */
int             netsnmp_mirror_keeps_saved_links(void);
/* Takes a line and what it was parsed into.  Returns -1 when out of memory. */
int             netsnmp_mirror_read_saved_link(const char *text, uint32_t if_index,
                                               struct netsnmp_mirror_saved_link *link);
void            netsnmp_mirror_restore_saved_links(void);
void            netsnmp_mirror_free_saved_links(void);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_SAVED_HOOKS_H */
