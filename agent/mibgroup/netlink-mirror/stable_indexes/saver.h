/* Reads the ledger's file at the start, and has a thread write each change to it at once. */
#ifndef NETSNMP_MIRROR_LEDGER_SAVER_H
#define NETSNMP_MIRROR_LEDGER_SAVER_H

#include "netlink-mirror/netns/netns.h"
#include "read/ledger_file.h"

#pragma GCC visibility push(hidden)

/* As nsMirrorIndexesState numbers them. */
enum netsnmp_mirror_saving {
    NETSNMP_MIRROR_SAVED = 1,
    NETSNMP_MIRROR_SAVING,
    NETSNMP_MIRROR_UNSAVED
};

typedef struct netsnmp_mirror_ledger_saver {
    netsnmp_mirror_netns *netns;
    netsnmp_mirror_ledger *ledger;
    int             may_write, has_started;
    int             error;      /* of the last attempt that has ended: an errno value, or 0 */
    uint64_t        not_before;
    netsnmp_mirror_watch changes;
    netsnmp_mirror_timer timer;
    netsnmp_mirror_job job;

    pthread_mutex_t writing;    /* the lock of the rest */
    netsnmp_mirror_ledger_file file;
    int             rc;
} netsnmp_mirror_ledger_saver;

/* Logs whatever goes wrong.  A file that it cannot read is never overwritten. */
void            netsnmp_mirror_ledger_saver_open(netsnmp_mirror_ledger_saver *self,
                                                 netsnmp_mirror_netns *netns,
                                                 netsnmp_mirror_ledger *ledger);
/* The first write follows when the main loop runs, and so as the agent's own user. */
void            netsnmp_mirror_ledger_saver_start(netsnmp_mirror_ledger_saver *self);
/* Writes what is left, as the agent exits. */
void            netsnmp_mirror_ledger_saver_stop(netsnmp_mirror_ledger_saver *self);

enum netsnmp_mirror_saving netsnmp_mirror_ledger_saver_state(netsnmp_mirror_ledger_saver *self);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_LEDGER_SAVER_H */
