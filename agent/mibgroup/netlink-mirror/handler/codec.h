/* Between keys and indexes, and from values to varbinds. */
#ifndef NETSNMP_MIRROR_CODEC_H
#define NETSNMP_MIRROR_CODEC_H

#include "table.h"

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

/* The seek of a scalar. */
const void     *netsnmp_mirror_seek_scalar(const netsnmp_mirror_index *from,
                                           netsnmp_mirror_index *found);

/* These return what get_column should. */
int             netsnmp_mirror_set_integer(netsnmp_variable_list *var, long value);
/* For ASN_COUNTER, ASN_GAUGE and ASN_TIMETICKS; keeps the low 32 bits. */
int             netsnmp_mirror_set_unsigned(netsnmp_variable_list *var,
                                            u_char type, uint64_t value);
int             netsnmp_mirror_set_counter64(netsnmp_variable_list *var,
                                             uint64_t value);
int             netsnmp_mirror_set_string(netsnmp_variable_list *var,
                                          const void *bytes, size_t size);
int             netsnmp_mirror_set_ip_address(netsnmp_variable_list *var,
                                              const uint8_t *address);
int             netsnmp_mirror_set_oid(netsnmp_variable_list *var,
                                       const oid *ids, size_t length);
int             netsnmp_mirror_set_null_oid(netsnmp_variable_list *var);

/* The first prefix_length bits of address, or of all ones if it is NULL. */
void            netsnmp_mirror_mask(uint8_t *to, const uint8_t *address,
                                    size_t size, unsigned prefix_length);

#endif                          /* NETSNMP_MIRROR_CODEC_H */
