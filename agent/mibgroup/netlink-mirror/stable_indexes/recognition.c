/*
 * As for a saved alias, a link is known by its kind and name, and hardware first by its
 * address.  But an index must also outlast an address that is random at each boot.
 */
#include <net-snmp/net-snmp-config.h>

#include <string.h>
#include <net/if.h>

#include "recognition.h"

#define LOCALLY_ADMINISTERED 0x02

typedef netsnmp_mirror_ledger ledger;
typedef netsnmp_mirror_entry entry;

void
netsnmp_mirror_marks_of(const netsnmp_mirror_link *link, netsnmp_mirror_marks *marks)
{
    memset(marks, 0, sizeof(*marks));
    stpcpy(stpcpy(stpcpy(marks->name, link->kind), "/"), link->name);
    /* A virtual link's address is random or its parent's, and a bond hands its own around. */
    if (!link->kind[0] && !(link->flags & IFF_SLAVE))
        memcpy(marks->address, link->hardware_address, sizeof(marks->address));
}

/* NULL unless just one has it. */
static const entry *
sole_owner(const ledger *self, const uint8_t *address)
{
    const entry    *first = netsnmp_mirror_ledger_addressed(self, address, NULL);

    return first && !netsnmp_mirror_ledger_addressed(self, address, first) ? first : NULL;
}

static int
has_address(const entry *one, const netsnmp_mirror_marks *marks)
{
    return memcmp(one->address, marks->address, sizeof(one->address)) == 0;
}

const entry    *
netsnmp_mirror_recognise_address(const ledger *self, const netsnmp_mirror_marks *marks,
                                 const entry *held)
{
    const entry    *found = NULL;

    if (!netsnmp_mirror_is_address(marks->address))
        return NULL;
    if (held && held->known_by_address && has_address(held, marks))
        return held;
    while ((found = netsnmp_mirror_ledger_named(self, NETSNMP_MIRROR_IF_INDEXES, marks->name,
                                                found)) != NULL)
        if (found != held && has_address(found, marks))
            return found;
    found = sole_owner(self, marks->address);
    return found && found->departure ? found : NULL;
}

static int
is_from_factory(const uint8_t *address)
{
    return netsnmp_mirror_is_address(address) && !(address[0] & LOCALLY_ADMINISTERED);
}

/* held is what the link has had so far, under the same address or another. */
static int
is_other_card(const ledger *self, const entry *named, const netsnmp_mirror_marks *marks,
              const entry *held)
{
    const entry    *owner;

    if (!is_from_factory(named->address) || !is_from_factory(marks->address) ||
        !sole_owner(self, named->address))
        return 0;
    owner = netsnmp_mirror_ledger_addressed(self, marks->address, NULL);
    return !owner || (owner == held && sole_owner(self, marks->address));
}

const entry    *
netsnmp_mirror_recognise_name(const ledger *self, const netsnmp_mirror_marks *marks,
                              const entry *held)
{
    const entry    *found = NULL;

    if (held && strcmp(held->name, marks->name) == 0)
        return held;
    do
        found = netsnmp_mirror_ledger_named(self, NETSNMP_MIRROR_IF_INDEXES, marks->name, found);
    while (found && is_other_card(self, found, marks, held));
    return found;
}
