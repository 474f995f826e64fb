#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "samples.h"

/* A record of the tree is a key, the time of the sample, and its value. */
struct netsnmp_mirror_samples {
    const netsnmp_mirror_source *source;
    netsnmp_btree  *tree;
    size_t          key_size;
    uint64_t        began;
};

netsnmp_mirror_samples *
netsnmp_mirror_samples_new(const netsnmp_mirror_source *source)
{
    netsnmp_mirror_samples *samples = malloc(sizeof(*samples));

    if (!samples)
        return NULL;
    samples->source = source;
    samples->began = netsnmp_mirror_now();
    samples->key_size = source->flags & NETSNMP_MIRROR_BY_NAME ?
        NETSNMP_MIRROR_NAME_SIZE : sizeof(uint64_t);
    samples->tree = netsnmp_btree_create(samples->key_size + sizeof(uint64_t) +
                                         (source->value_size + 7) / 8 * 8,
                                         samples->key_size);
    if (samples->tree)
        return samples;
    free(samples);
    return NULL;
}

void
netsnmp_mirror_samples_free(void *samples)
{
    if (samples)
        netsnmp_btree_free(((netsnmp_mirror_samples *) samples)->tree);
    free(samples);
}

static void
make_key(const netsnmp_mirror_samples *samples, uint32_t if_index,
         const char *name, uint8_t key[NETSNMP_MIRROR_NAME_SIZE])
{
    memset(key, 0, NETSNMP_MIRROR_NAME_SIZE);
    if (samples->source->flags & NETSNMP_MIRROR_BY_NAME)
        memcpy(key, name, strnlen(name, NETSNMP_MIRROR_NAME_SIZE));
    else
        netsnmp_mirror_put32(key, if_index);
}

static int
add(netsnmp_mirror_samples *samples, uint32_t if_index, const char *name, const void *value,
    uint64_t taken)
{
    uint8_t         key[NETSNMP_MIRROR_NAME_SIZE];
    uint64_t       *sample;

    make_key(samples, if_index, name, key);
    sample = netsnmp_btree_insert(samples->tree, key, NULL);
    if (!sample)
        return -ENOMEM;
    sample += samples->key_size / sizeof(*sample);
    *sample = taken;
    memcpy(sample + 1, value, samples->source->value_size);
    return 0;
}

int
netsnmp_mirror_samples_add(netsnmp_mirror_samples *samples, uint32_t if_index, const char *name,
                           const void *value)
{
    return add(samples, if_index, name, value, samples->began);
}

int
netsnmp_mirror_samples_put(netsnmp_mirror_samples *samples, const netsnmp_mirror_link *link,
                           const void *value, uint64_t taken)
{
    return add(samples, link->kernel_index, link->name, value, taken);
}

void
netsnmp_mirror_samples_remove(netsnmp_mirror_samples *samples,
                              const netsnmp_mirror_link *link)
{
    uint8_t         key[NETSNMP_MIRROR_NAME_SIZE];

    make_key(samples, link->kernel_index, link->name, key);
    netsnmp_btree_remove(samples->tree, key);
}

const void     *
netsnmp_mirror_samples_find(const netsnmp_mirror_samples *samples,
                            const netsnmp_mirror_link *link, uint64_t *taken)
{
    uint8_t         key[NETSNMP_MIRROR_NAME_SIZE];
    const uint64_t *sample;

    make_key(samples, link->kernel_index, link->name, key);
    sample = netsnmp_btree_find(samples->tree, key);
    if (!sample)
        return NULL;
    sample += samples->key_size / sizeof(*sample);
    *taken = *sample;
    return sample + 1;
}
