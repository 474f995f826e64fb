#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/interface.h>

#include "if-mib/ifTable/ifTable.h"

#include "if_fading.h"

struct time_key {
    uint8_t         since[8];
    uint8_t         if_index[4];
};

struct name_key {
    char            name[NETSNMP_MIRROR_NAME_SIZE];
    uint8_t         if_index[4];
};

static netsnmp_btree *times, *names;

int
netsnmp_mirror_fading_setup(void)
{
    times = netsnmp_btree_create(sizeof(struct time_key),
                                 sizeof(struct time_key));
    names = netsnmp_btree_create(sizeof(struct name_key),
                                 sizeof(struct name_key));
    return times && names ? 0 : -1;
}

static void
make_keys(const netsnmp_mirror_if_row *row, struct time_key *by_time,
          struct name_key *by_name)
{
    netsnmp_mirror_put32(by_time->since, (uint32_t) (row->changed_at >> 32));
    netsnmp_mirror_put32(by_time->since + 4, (uint32_t) row->changed_at);
    memcpy(by_time->if_index, row->key, sizeof(row->key));
    memset(by_name->name, 0, sizeof(by_name->name));
    strlcpy(by_name->name, row->stock->data.ifentry->name, sizeof(by_name->name));
    memcpy(by_name->if_index, row->key, sizeof(row->key));
}

int
netsnmp_mirror_fading_add(const netsnmp_mirror_if_row *row)
{
    struct time_key by_time;
    struct name_key by_name;

    make_keys(row, &by_time, &by_name);
    row->stock->known_missing = 1;
    return netsnmp_btree_insert(times, &by_time, NULL) &&
        netsnmp_btree_insert(names, &by_name, NULL) ? 0 : -1;
}

void
netsnmp_mirror_fading_remove(const netsnmp_mirror_if_row *row)
{
    struct time_key by_time;
    struct name_key by_name;

    make_keys(row, &by_time, &by_name);
    row->stock->known_missing = 0;
    netsnmp_btree_remove(times, &by_time);
    netsnmp_btree_remove(names, &by_name);
}

uint32_t
netsnmp_mirror_fading_oldest(void)
{
    const struct time_key *first = netsnmp_btree_seek(times, NULL, NULL);

    return first ? netsnmp_mirror_get32(first->if_index) : 0;
}

uint32_t
netsnmp_mirror_fading_named(const char *name, uint32_t except)
{
    netsnmp_btree_cursor cursor;
    const struct name_key *found;
    struct name_key key;

    memset(&key, 0, sizeof(key));
    strlcpy(key.name, name, sizeof(key.name));
    found = netsnmp_btree_seek(names, &key, &cursor);
    if (found && netsnmp_mirror_get32(found->if_index) == except)
        found = netsnmp_btree_next(&cursor);
    return found && strcmp(found->name, key.name) == 0 ?
        netsnmp_mirror_get32(found->if_index) : 0;
}
