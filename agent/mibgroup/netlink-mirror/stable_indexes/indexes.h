/*
 * Indexes that last, for the host's instance.
 *
 *   indexes.c            what the core calls: from the kernel's links to ifIndexes
 *   recognition.c        which link is which
 *   saver.c              when the file is read and written
 *   read/ledger.c        the numbers of names
 *   read/ledger_file.c   the file
 *   read/bindings.c      the ifIndexes of the kernel's indexes
 */
#ifndef NETSNMP_MIRROR_INDEXES_H
#define NETSNMP_MIRROR_INDEXES_H

#include "read/bindings.h"
#include "saver.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_indexes {
    netsnmp_mirror_stable hook;
    netsnmp_mirror_netns *netns;
    netsnmp_mirror_ledger ledger;
    netsnmp_mirror_bindings bindings;
    netsnmp_mirror_ledger_saver saver;

    /* While a dump of the links is taken. */
    int             pass;
    uint32_t        resume;     /* an index of the kernel's */
    netsnmp_btree  *renumbered;
} netsnmp_mirror_indexes;

/*
 * Reads the file and sets the instance's hook, before its links load.  With a
 * negative errno value it has done neither.
 */
int             netsnmp_mirror_indexes_open(netsnmp_mirror_indexes *self,
                                            netsnmp_mirror_netns *netns);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_INDEXES_H */
