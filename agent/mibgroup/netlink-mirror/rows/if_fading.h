/* The rows of deleted links, found by when the link went and by its name. */
#ifndef NETSNMP_MIRROR_IF_FADING_H
#define NETSNMP_MIRROR_IF_FADING_H

#include "if_rows.h"

/* These two return -1 when out of memory. */
int             netsnmp_mirror_fading_setup(void);
/* The row's name and changed_at must then stand until it is removed. */
int             netsnmp_mirror_fading_add(const netsnmp_mirror_if_row *row);
/* The row need not be fading. */
void            netsnmp_mirror_fading_remove(const netsnmp_mirror_if_row *row);

/* These return an ifIndex, or 0 if there is no such row. */
uint32_t        netsnmp_mirror_fading_oldest(void);
uint32_t        netsnmp_mirror_fading_named(const char *name, uint32_t except);

#endif                          /* NETSNMP_MIRROR_IF_FADING_H */
