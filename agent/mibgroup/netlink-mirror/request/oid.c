#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "oid.h"

void
netsnmp_mirror_index_add_inet(netsnmp_mirror_index *index, int family,
                              const uint8_t *address)
{
    size_t          size = family ? NETSNMP_MIRROR_ADDRESS_SIZE(family) : 0;

    netsnmp_mirror_index_add(index, (oid) family);
    netsnmp_mirror_index_add(index, size);
    netsnmp_mirror_index_add_bytes(index, address, size);
}

int
netsnmp_mirror_index_compare(const netsnmp_mirror_index *one,
                             const netsnmp_mirror_index *other)
{
    size_t          shared = SNMP_MIN(one->length, other->length);
    size_t          i;

    for (i = 0; i < shared; i++)
        if (one->id[i] != other->id[i])
            return one->id[i] < other->id[i] ? -1 : 1;
    return (one->length > other->length) - (one->length < other->length);
}

int
netsnmp_mirror_index_bytes(const netsnmp_mirror_index *from, size_t offset,
                           size_t count, uint8_t *bytes)
{
    size_t          i;

    for (i = 0; i < count; i++) {
        if (offset + i >= from->length || from->id[offset + i] > 255) {
            memset(bytes + i, offset + i < from->length ? 255 : 0, count - i);
            return 0;
        }
        bytes[i] = (uint8_t) from->id[offset + i];
    }
    return 1;
}

int
netsnmp_mirror_index_least(const netsnmp_mirror_index *from, uint32_t *least)
{
    uint64_t        id = from->length ? from->id[0] : 0;

    if (id >= 0xffffffff)
        return 0;
    *least = (uint32_t) id + (from->length > 1);
    return 1;
}

int
netsnmp_mirror_inet_key(const netsnmp_mirror_index *from, size_t offset,
                        uint8_t *family, uint8_t *address)
{
    oid             length = from->length > offset + 1 ? from->id[offset + 1] : 0;
    size_t          size;

    netsnmp_mirror_index_bytes(from, offset, 1, family);
    size = NETSNMP_MIRROR_ADDRESS_SIZE(*family);
    memset(address, length > size ? 0xff : 0, 16);
    return length == size &&
        netsnmp_mirror_index_bytes(from, offset + 2, size, address);
}

const void     *
netsnmp_mirror_seek_scalar(netsnmp_mirror_query *query,
                           const netsnmp_mirror_index *from,
                           netsnmp_mirror_index *found)
{
    found->length = 1;
    found->id[0] = 0;
    return netsnmp_mirror_index_compare(from, found) <= 0 ? query : NULL;
}

void
netsnmp_mirror_mask(uint8_t *to, const uint8_t *address, size_t size,
                    unsigned prefix_length)
{
    size_t          i;

    for (i = 0; i < size; i++) {
        unsigned        bits = SNMP_MIN(prefix_length, 8U);

        to[i] = (uint8_t) ((address ? address[i] : 0xff) & (0xff00 >> bits));
        prefix_length -= bits;
    }
}
