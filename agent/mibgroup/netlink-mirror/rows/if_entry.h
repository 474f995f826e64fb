/* What stock's loader would make of a link. */
#ifndef NETSNMP_MIRROR_IF_ENTRY_H
#define NETSNMP_MIRROR_IF_ENTRY_H

#include "if_rows.h"

/* Stock's part of a row, for a link that is down.  NULL when out of memory. */
struct ifTable_rowreq_ctx_s *netsnmp_mirror_if_entry_new(const netsnmp_mirror_link *link);

/* Brings in all that the link's events tell.  The row must have a link. */
void            netsnmp_mirror_if_entry_fill(netsnmp_mirror_if_row *row);

#endif                          /* NETSNMP_MIRROR_IF_ENTRY_H */
