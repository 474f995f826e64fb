/* Which entry of the ledger a link is.  The caller holds the ledger's lock. */
#ifndef NETSNMP_MIRROR_RECOGNITION_H
#define NETSNMP_MIRROR_RECOGNITION_H

#include "netlink-mirror/model/records.h"
#include "read/ledger.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_marks {
    char            name[2 * NETSNMP_MIRROR_NAME_SIZE]; /* KIND/NAME */
    uint8_t         address[6]; /* zero unless it tells which hardware this is */
} netsnmp_mirror_marks;

void            netsnmp_mirror_marks_of(const netsnmp_mirror_link *link,
                                        netsnmp_mirror_marks *marks);

/*
 * held is the entry that the link has had so far, or NULL.  These return NULL if they
 * have no reason to choose.  An entry that another link has is one whose name that link
 * must have lost, in an event that was lost too.
 */
const netsnmp_mirror_entry *netsnmp_mirror_recognise_address(const netsnmp_mirror_ledger *self,
                                                             const netsnmp_mirror_marks *marks,
                                                             const netsnmp_mirror_entry *held);
const netsnmp_mirror_entry *netsnmp_mirror_recognise_name(const netsnmp_mirror_ledger *self,
                                                          const netsnmp_mirror_marks *marks,
                                                          const netsnmp_mirror_entry *held);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_RECOGNITION_H */
