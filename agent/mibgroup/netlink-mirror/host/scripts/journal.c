#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "agent_queue.h"
#include "journal.h"

/* A GETNEXT that skips what its view hides can ask for any number. */
#define MAX_ENTRIES 1024

typedef struct journal_entry {
    netsnmp_mirror_run *run;
    uint64_t        taken_by;
    struct journal_entry *next;
} journal_entry;

struct netsnmp_mirror_journal {
    const netsnmp_session *session;     /* only compared: it may have closed */
    netsnmp_pdu    *pdu;
    uint64_t        readers;    /* a bit for each */
    journal_entry  *entries, **end;
    unsigned        count;
    netsnmp_mirror_journal *next;
};

static netsnmp_mirror_journal *
add_journal(netsnmp_mirror_journal **journals, const netsnmp_agent_session *asp)
{
    netsnmp_mirror_journal *journal = calloc(1, sizeof(*journal));

    if (journal)
        journal->pdu = snmp_clone_pdu(asp->orig_pdu);
    if (!journal || !journal->pdu) {
        free(journal);
        return NULL;
    }
    journal->session = asp->session;
    journal->end = &journal->entries;
    journal->next = *journals;
    *journals = journal;
    return journal;
}

void
netsnmp_mirror_journal_open(netsnmp_mirror_journal **journals,
                            netsnmp_mirror_journal_reader *reader,
                            const netsnmp_agent_session *asp)
{
    netsnmp_mirror_journal *journal = *journals;

    while (journal && (journal->readers == UINT64_MAX ||
                       !netsnmp_mirror_is_retransmission(journal->session, journal->pdu, asp)))
        journal = journal->next;
    reader->journal = journal = journal ? journal : add_journal(journals, asp);
    if (!journal)
        return;
    reader->bit = ~journal->readers & (journal->readers + 1);
    journal->readers |= reader->bit;
}

netsnmp_mirror_run *
netsnmp_mirror_journal_take(netsnmp_mirror_journal_reader *reader,
                            const netsnmp_mirror_task *task)
{
    journal_entry  *entry;

    for (entry = reader->journal ? reader->journal->entries : NULL; entry; entry = entry->next)
        if (!(entry->taken_by & reader->bit) && netsnmp_mirror_run_does(entry->run, task)) {
            entry->taken_by |= reader->bit;
            return entry->run;
        }
    return NULL;
}

static void
trim(netsnmp_mirror_journal *journal, unsigned count)
{
    for (; journal->count > count; journal->count--) {
        journal_entry  *oldest = journal->entries;

        journal->entries = oldest->next;
        netsnmp_mirror_run_release(oldest->run);
        free(oldest);
    }
    if (!journal->entries)
        journal->end = &journal->entries;
}

void
netsnmp_mirror_journal_add(netsnmp_mirror_journal_reader *reader, netsnmp_mirror_run *run)
{
    netsnmp_mirror_journal *journal = reader->journal;
    journal_entry  *entry = journal ? calloc(1, sizeof(*entry)) : NULL;

    if (!entry)
        return;
    trim(journal, MAX_ENTRIES - 1);
    entry->run = netsnmp_mirror_run_hold(run);
    entry->taken_by = reader->bit;
    *journal->end = entry;
    journal->end = &entry->next;
    journal->count++;
}

/* Returns 0 if it is still wanted. */
static int
retire(netsnmp_mirror_journal **at)
{
    netsnmp_mirror_journal *journal = *at;

    if (journal->readers || netsnmp_mirror_queue_has(journal->session, journal->pdu))
        return 0;
    *at = journal->next;
    trim(journal, 0);
    snmp_free_pdu(journal->pdu);
    free(journal);
    return 1;
}

int
netsnmp_mirror_journal_close(netsnmp_mirror_journal **journals,
                             netsnmp_mirror_journal_reader *reader)
{
    netsnmp_mirror_journal *journal = reader->journal;
    journal_entry  *entry;

    if (!journal)
        return 0;
    for (entry = journal->entries; entry; entry = entry->next)
        entry->taken_by &= ~reader->bit;
    journal->readers &= ~reader->bit;
    reader->journal = NULL;
    while (*journals != journal)
        journals = &(*journals)->next;
    return !journal->readers && !retire(journals);
}

int
netsnmp_mirror_journals_sweep(netsnmp_mirror_journal **journals)
{
    int             awaited = 0;

    while (*journals)
        if (!retire(journals)) {
            awaited |= !(*journals)->readers;
            journals = &(*journals)->next;
        }
    return awaited;
}

void
netsnmp_mirror_journals_empty(netsnmp_mirror_journal *journals)
{
    for (; journals; journals = journals->next)
        trim(journals, 0);
}
