#include <net-snmp/net-snmp-config.h>

#include <string.h>

#include "if_fading.h"

struct time_key {
    uint8_t         since[8];
    uint8_t         if_index[4];
};

struct name_key {
    char            name[NETSNMP_MIRROR_NAME_SIZE];
    uint8_t         if_index[4];
};

int
netsnmp_mirror_fading_open(netsnmp_mirror_fading *fading)
{
    fading->times = netsnmp_btree_create(sizeof(struct time_key), sizeof(struct time_key));
    fading->names = netsnmp_btree_create(sizeof(struct name_key), sizeof(struct name_key));
    return fading->times && fading->names ? 0 : -1;
}

void
netsnmp_mirror_fading_close(netsnmp_mirror_fading *fading)
{
    netsnmp_btree_free(fading->times);
    netsnmp_btree_free(fading->names);
}

static void
make_keys(const netsnmp_mirror_link *link, uint64_t since, struct time_key *by_time,
          struct name_key *by_name)
{
    netsnmp_mirror_put32(by_time->since, (uint32_t) (since >> 32));
    netsnmp_mirror_put32(by_time->since + 4, (uint32_t) since);
    memcpy(by_time->if_index, link->key, sizeof(link->key));
    memcpy(by_name->name, link->name, sizeof(link->name));
    memcpy(by_name->if_index, link->key, sizeof(link->key));
}

int
netsnmp_mirror_fading_add(netsnmp_mirror_fading *fading, const netsnmp_mirror_link *link,
                          uint64_t since)
{
    struct time_key by_time;
    struct name_key by_name;

    make_keys(link, since, &by_time, &by_name);
    return netsnmp_btree_insert(fading->times, &by_time, NULL) &&
        netsnmp_btree_insert(fading->names, &by_name, NULL) ? 0 : -1;
}

void
netsnmp_mirror_fading_remove(netsnmp_mirror_fading *fading,
                             const netsnmp_mirror_link *link, uint64_t since)
{
    struct time_key by_time;
    struct name_key by_name;

    make_keys(link, since, &by_time, &by_name);
    netsnmp_btree_remove(fading->times, &by_time);
    netsnmp_btree_remove(fading->names, &by_name);
}

uint32_t
netsnmp_mirror_fading_oldest(const netsnmp_mirror_fading *fading)
{
    const struct time_key *first = netsnmp_btree_seek(fading->times, NULL, NULL);

    return first ? netsnmp_mirror_get32(first->if_index) : 0;
}

uint32_t
netsnmp_mirror_fading_named(const netsnmp_mirror_fading *fading, const char *name)
{
    const struct name_key *found;
    struct name_key key;

    memset(&key, 0, sizeof(key));
    memcpy(key.name, name, strnlen(name, sizeof(key.name) - 1));
    found = netsnmp_btree_seek(fading->names, &key, NULL);
    return found && strcmp(found->name, key.name) == 0 ?
        netsnmp_mirror_get32(found->if_index) : 0;
}
