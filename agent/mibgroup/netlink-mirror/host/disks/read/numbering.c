#include <net-snmp/net-snmp-config.h>

#include <errno.h>

#include "netlink-mirror/base/clock.h"
#include "netlink-mirror/base/workers.h"
#include "numbering.h"

#define RETURN_WAIT NETSNMP_MIRROR_SECONDS(3600)

typedef struct known_name {
    char            name[NETSNMP_MIRROR_DISK_NAME_SIZE];
    uint32_t        number;
    int             present;
    uint64_t        missed_since;       /* or 0 */
} known_name;

/* A known_name begins with its name, so either may be a bare one. */
static int
by_name(const void *one, const void *other)
{
    return strcmp(one, other);
}

static netsnmp_mirror_numbered *
record_at(const netsnmp_mirror_array *records, size_t size, size_t place)
{
    return (void *) ((char *) records->records + place * size);
}

/* Returns how many are new. */
static size_t
recognise(netsnmp_mirror_array *known, const netsnmp_mirror_array *records, size_t size)
{
    known_name     *names = known->records;
    size_t          i, new_names = 0;

    for (i = 0; i < known->count; i++)
        names[i].present = 0;
    for (i = 0; i < records->count; i++) {
        netsnmp_mirror_numbered *record = record_at(records, size, i);
        known_name     *found = !known->count ? NULL :
            bsearch(record->name, names, known->count, sizeof(*names), by_name);

        /* Two records of one name must not share a number. */
        record->is_new = !found || found->present;
        new_names += record->is_new;
        if (!record->is_new) {
            record->number = found->number;
            found->present = 1;
        }
    }
    return new_names;
}

static void
release(const netsnmp_mirror_numbering *numbering, const known_name *name)
{
    netsnmp_mirror_stable *stable = netsnmp_mirror_job_stable();

    if (stable)
        stable->release(stable, numbering->series, name->number + 1);
}

static void
forget_long_gone(netsnmp_mirror_numbering *numbering)
{
    netsnmp_mirror_array *known = &numbering->known;
    known_name     *names = known->records;
    uint64_t        now = netsnmp_mirror_now();
    size_t          i, kept = 0;

    for (i = 0; i < known->count; i++) {
        if (names[i].present)
            names[i].missed_since = 0;
        else if (!names[i].missed_since)
            names[i].missed_since = now;
        if (names[i].present || now - names[i].missed_since < RETURN_WAIT)
            names[kept++] = names[i];
        else
            release(numbering, &names[i]);
    }
    known->count = kept;
}

static int
add_new(netsnmp_mirror_numbering *numbering, const netsnmp_mirror_array *records, size_t size,
        size_t new_names)
{
    netsnmp_mirror_stable *stable = netsnmp_mirror_job_stable();
    netsnmp_mirror_array *known = &numbering->known;
    known_name     *name = known->records;
    /* That many numbers hold enough free ones. */
    size_t          total = known->count + new_names, i;
    char           *taken = calloc(total, 1);
    uint32_t        number = 0;

    for (i = 0; taken && i < known->count; i++)
        if (name[i].number < total)
            taken[name[i].number] = 1;
    for (i = 0; taken && i < records->count; i++) {
        netsnmp_mirror_numbered *record = record_at(records, size, i);

        if (!record->is_new)
            continue;
        if ((name = netsnmp_mirror_array_add(known, sizeof(*name))) == NULL)
            break;
        while (taken[number])
            number++;
        memcpy(name->name, record->name, sizeof(name->name));
        name->number = stable ? stable->claim(stable, numbering->series, name->name, 0) : ++number;
        if (!name->number) {
            known->count--;
            break;
        }
        record->number = --name->number;
    }
    free(taken);
    netsnmp_mirror_array_sort(known, sizeof(known_name), by_name);
    return known->count < total ? -ENOMEM : 0;
}

int
netsnmp_mirror_number(netsnmp_mirror_numbering *numbering, netsnmp_mirror_array *records,
                      size_t size)
{
    size_t          new_names = recognise(&numbering->known, records, size);

    forget_long_gone(numbering);
    return new_names ? add_new(numbering, records, size, new_names) : 0;
}

void
netsnmp_mirror_numbering_clear(netsnmp_mirror_numbering *numbering)
{
    while (numbering->known.count)
        release(numbering, (known_name *) numbering->known.records + --numbering->known.count);
    free(numbering->known.records);
    memset(&numbering->known, 0, sizeof(numbering->known));
}
