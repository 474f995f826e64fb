/*
 * Which name has which number, in each series.  A name that has gone keeps its number
 * until too many others have gone after it.
 */
#ifndef NETSNMP_MIRROR_LEDGER_H
#define NETSNMP_MIRROR_LEDGER_H

#include <pthread.h>

#include <net-snmp/library/btree.h>

#include "netlink-mirror/base/stable.h"

#pragma GCC visibility push(hidden)

/* Of those that have gone, in one series. */
#define NETSNMP_MIRROR_MOST_FLEETING 16384
#define NETSNMP_MIRROR_MOST_LASTING 65536

#define NETSNMP_MIRROR_ENTRY_KEY_SIZE 5

typedef struct netsnmp_mirror_entry {
    uint32_t        number;
    uint8_t         series;
    /* Its name may well be random.  Such entries are counted apart, and displace no others. */
    uint8_t         is_fleeting;
    uint8_t         address[6]; /* of a link that is hardware, or zero */
    uint64_t        departure;  /* counts up as they go; 0 while it is there */

    /* These are not saved. */
    uint32_t        kernel_index;       /* of the link that has it */
    int             known_by_address;
    struct netsnmp_mirror_entry *gone_before, *gone_after;
    char            name[];
} netsnmp_mirror_entry;

typedef struct netsnmp_mirror_ledger {
    pthread_mutex_t lock;       /* of the rest */
    netsnmp_btree  *by_number, *by_hash;
    uint32_t        last[NETSNMP_MIRROR_SERIES];
    struct netsnmp_mirror_gone {
        netsnmp_mirror_entry *first, *last;
        size_t          count;
    } gone[NETSNMP_MIRROR_SERIES][2];   /* by is_fleeting */
    uint64_t        departures;
    uint32_t        forgotten;

    /* What the file lacks: the entries with these keys, or any. */
    netsnmp_btree  *changed;
    int             all_changed;
    int             change_fd;  /* an eventfd, for the first such change */
} netsnmp_mirror_ledger;

/* Returns a negative errno value on failure; close it all the same. */
int             netsnmp_mirror_ledger_open(netsnmp_mirror_ledger *self);
void            netsnmp_mirror_ledger_close(netsnmp_mirror_ledger *self);

/* Those below need the lock, and an entry is valid until the ledger next changes. */

netsnmp_mirror_entry *netsnmp_mirror_ledger_at(const netsnmp_mirror_ledger *self, int series,
                                               uint32_t number);
/* The first whose key is not below this one, which it sets. */
const netsnmp_mirror_entry *netsnmp_mirror_ledger_from(const netsnmp_mirror_ledger *self,
                                                       uint8_t *key);
/* The next with this name or address, or after NULL the first. */
const netsnmp_mirror_entry *netsnmp_mirror_ledger_named(const netsnmp_mirror_ledger *self,
                                                        int series, const char *name,
                                                        const netsnmp_mirror_entry *after);
const netsnmp_mirror_entry *netsnmp_mirror_ledger_addressed(const netsnmp_mirror_ledger *self,
                                                            const uint8_t *address,
                                                            const netsnmp_mirror_entry *after);

uint32_t        netsnmp_mirror_highest_number(int series);
/* For a new name: the one wanted, or else the next in turn.  0 if all are in use. */
uint32_t        netsnmp_mirror_ledger_new_number(netsnmp_mirror_ledger *self, int series,
                                                 uint32_t wanted);
/* Takes the place of any entry with that number.  Returns 0 when out of memory. */
int             netsnmp_mirror_ledger_put(netsnmp_mirror_ledger *self,
                                          const netsnmp_mirror_entry *facts, const char *name);
void            netsnmp_mirror_ledger_remove(netsnmp_mirror_ledger *self, int series,
                                             uint32_t number);
/* Once the file's entries have been put, all count as gone.  Returns 0 when out of memory. */
int             netsnmp_mirror_ledger_begin(netsnmp_mirror_ledger *self);

/* As in netsnmp_mirror_stable. */
uint32_t        netsnmp_mirror_ledger_claim(netsnmp_mirror_ledger *self, int series,
                                            const char *name, uint32_t wanted);
void            netsnmp_mirror_ledger_release(netsnmp_mirror_ledger *self, int series,
                                              uint32_t number);

static inline int
netsnmp_mirror_is_address(const uint8_t *address)
{
    return (address[0] | address[1] | address[2] | address[3] | address[4] | address[5]) != 0;
}

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_LEDGER_H */
