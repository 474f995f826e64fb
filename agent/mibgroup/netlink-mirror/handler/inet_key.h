/* The way back from an InetAddressType and an InetAddress to a key. */
#ifndef NETSNMP_MIRROR_INET_KEY_H
#define NETSNMP_MIRROR_INET_KEY_H

#include "codec.h"

/*
 * Sets a family and 16 bytes of address from the sub-identifiers at offset,
 * such that no row from there on has a smaller key.  Returns 1 if they spell
 * out exactly that address.
 */
static inline int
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

#endif                          /* NETSNMP_MIRROR_INET_KEY_H */
