/* FNV-1a, for telling things apart where a rare collision does no harm. */
#ifndef NETSNMP_MIRROR_HASH_H
#define NETSNMP_MIRROR_HASH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t
netsnmp_mirror_hash_in(uint64_t hash, uint64_t number)
{
    return (hash ^ number) * UINT64_C(0x100000001b3);
}

static inline uint64_t
netsnmp_mirror_hash(uint64_t seed, const void *data, size_t size)
{
    const unsigned char *byte = data;
    uint64_t        hash = netsnmp_mirror_hash_in(UINT64_C(0xcbf29ce484222325), seed);

    while (size--)
        hash = netsnmp_mirror_hash_in(hash, *byte++);
    return hash;
}

#endif                          /* NETSNMP_MIRROR_HASH_H */
