/*
 * The runs that a PDU has asked for.  Its retransmissions read the same journal, and
 * so start no second run, even of a SET or of a GETBULK's first values.  A journal
 * lasts only while one of them is unanswered: some managers reuse request ids.
 */
#ifndef NETSNMP_MIRROR_JOURNAL_H
#define NETSNMP_MIRROR_JOURNAL_H

#include "runner.h"

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_journal netsnmp_mirror_journal;

/* One PDU's use of a journal.  Start with it zeroed. */
typedef struct netsnmp_mirror_journal_reader {
    netsnmp_mirror_journal *journal;
    uint64_t        bit;
} netsnmp_mirror_journal_reader;

/* Without memory the reader has no journal, which the functions below accept. */
void            netsnmp_mirror_journal_open(netsnmp_mirror_journal **journals,
                                            netsnmp_mirror_journal_reader *reader,
                                            const netsnmp_agent_session *asp);
/* Returns 1 if the journal stays only for a PDU in the agent's queue. */
int             netsnmp_mirror_journal_close(netsnmp_mirror_journal **journals,
                                             netsnmp_mirror_journal_reader *reader);

/* The first run of the task that this reader has not had yet, or NULL. */
netsnmp_mirror_run *netsnmp_mirror_journal_take(netsnmp_mirror_journal_reader *reader,
                                                const netsnmp_mirror_task *task);
void            netsnmp_mirror_journal_add(netsnmp_mirror_journal_reader *reader,
                                           netsnmp_mirror_run *run);

/* Frees those whose PDU has left the queue unread.  Returns 1 if one still waits. */
int             netsnmp_mirror_journals_sweep(netsnmp_mirror_journal **journals);
void            netsnmp_mirror_journals_empty(netsnmp_mirror_journal *journals);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_JOURNAL_H */
