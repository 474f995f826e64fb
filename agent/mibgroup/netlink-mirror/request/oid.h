/* Between keys and the indexes of rows. */
#ifndef NETSNMP_MIRROR_OID_H
#define NETSNMP_MIRROR_OID_H

#include "../netns/query.h"

#pragma GCC visibility push(hidden)

/* What follows the column in an OID. */
typedef struct netsnmp_mirror_index {
    size_t          length;
    oid             id[MAX_OID_LEN + 1];
} netsnmp_mirror_index;

/*
 * Finds the first row whose index is not before from, which may be partial, too
 * long or out of range; NULL if there is none.  Sets *found.  The row need only
 * be valid until the next seek.
 */
typedef const void *netsnmp_mirror_seek(netsnmp_mirror_query *query,
                                        const netsnmp_mirror_index *from,
                                        netsnmp_mirror_index *found);

/* The same where the index is one number: finds the first from *number on, and sets that. */
typedef const void *netsnmp_mirror_seek_number(netsnmp_mirror_query *query, uint32_t *number);

static inline void
netsnmp_mirror_index_add(netsnmp_mirror_index *index, oid id)
{
    index->id[index->length++] = id;
}

static inline void
netsnmp_mirror_index_add_bytes(netsnmp_mirror_index *index,
                               const uint8_t *bytes, size_t count)
{
    oid            *to = index->id + index->length;
    size_t          i;

    for (i = 0; i < count; i++)
        to[i] = bytes[i];
    index->length += count;
}

/* An InetAddressType and an InetAddress; a family of 0 is the empty one. */
void            netsnmp_mirror_index_add_inet(netsnmp_mirror_index *index,
                                              int family, const uint8_t *address);

/* Less than, equal to or greater than 0, in the order of a walk. */
int             netsnmp_mirror_index_compare(const netsnmp_mirror_index *one,
                                             const netsnmp_mirror_index *other);

/*
 * Turns count sub-identifiers of from, starting at offset, into as many key
 * bytes, such that no row from there on has a smaller key: what is missing
 * becomes 0, and a value above 255 makes it and the rest 255.  Returns 0 if
 * the bytes are not exactly the sub-identifiers.
 */
int             netsnmp_mirror_index_bytes(const netsnmp_mirror_index *from,
                                           size_t offset, size_t count,
                                           uint8_t *bytes);

/*
 * For a table indexed by ifIndex alone: sets the least that a row's can be,
 * or returns 0 if no row can follow.
 */
int             netsnmp_mirror_index_least(const netsnmp_mirror_index *from,
                                           uint32_t *least);

/*
 * Sets a family and 16 bytes of address from the sub-identifiers at offset,
 * such that no row from there on has a smaller key.  Returns 1 if they spell
 * out exactly that address.
 */
int             netsnmp_mirror_inet_key(const netsnmp_mirror_index *from,
                                        size_t offset, uint8_t *family,
                                        uint8_t *address);

netsnmp_mirror_seek netsnmp_mirror_seek_scalar;

/* The first prefix_length bits of address, or of all ones if it is NULL. */
void            netsnmp_mirror_mask(uint8_t *to, const uint8_t *address,
                                    size_t size, unsigned prefix_length);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_OID_H */
