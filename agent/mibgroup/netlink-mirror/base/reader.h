/* How one part of the host is read whole. */
#ifndef NETSNMP_MIRROR_READER_H
#define NETSNMP_MIRROR_READER_H

#include <net-snmp/library/btree.h>

typedef struct netsnmp_mirror_reader {
    const char     *name;       /* for the log: "cannot read NAME" */
    /*
     * On a worker.  Returns a negative errno value on failure, in which case
     * whatever it has left in *contents is freed.
     */
    int             (*read)(const struct netsnmp_mirror_reader *reader, void **contents);
    /* On any thread.  Accepts NULL. */
    void            (*free)(void *contents);
    unsigned        variant;    /* for readers that share their functions */
} netsnmp_mirror_reader;

/* The free function for contents that are a B+-tree. */
static inline void
netsnmp_mirror_free_tree(void *contents)
{
    netsnmp_btree_free(contents);
}

#endif                          /* NETSNMP_MIRROR_READER_H */
