/*
 * Reverse encoding of a varbind under 128 bytes, which nearly all are.  Each of
 * its three lengths takes one byte, and one check for room serves all of it.
 */
#ifndef SHORT_VARBIND_H
#define SHORT_VARBIND_H

#define SHORT_LENGTH_LIMIT      0x80
#define LONGEST_SUBID           5
#define LONGEST_NUMBER          9
#define THREE_HEADERS           6

/* Each of these writes before `start', and returns the new start. */

static u_char  *
prepend_header(u_char *start, const u_char *end, u_char type)
{
    start[-1] = (u_char) (end - start);
    start[-2] = type;
    return start - 2;
}

static u_char  *
prepend_number(u_char *start, uint64_t number)
{
    for (; number > 0x7f; number >>= 8)
        *--start = (u_char) number;
    *--start = (u_char) number;
    return start;
}

static u_char  *
prepend_subid(u_char *start, uint32_t subid)
{
    *--start = subid & 0x7f;
    while (subid >>= 7)
        *--start = (u_char) (subid | 0x80);
    return start;
}

/* Returns NULL for a rarer type, a wrong size or a negative number. */
static u_char  *
prepend_value(u_char *start, u_char type, const void *value, size_t size)
{
    const struct counter64 *wide = (const struct counter64 *) value;
    const u_long   *narrow = (const u_long *) value;

    switch (type) {
    case ASN_INTEGER:
        return size == sizeof(*narrow) && *narrow <= 0x7fffffff ?
            prepend_number(start, *narrow) : NULL;
    case ASN_COUNTER:
    case ASN_GAUGE:
    case ASN_TIMETICKS:
        return size == sizeof(*narrow) ? prepend_number(start, (uint32_t) *narrow) : NULL;
    case ASN_COUNTER64:
        return size == sizeof(*wide) ?
            prepend_number(start, (uint64_t) wide->high << 32 | (uint32_t) wide->low) : NULL;
    case ASN_OCTET_STR:
    case ASN_IPADDRESS:
        return size ? (u_char *) memcpy(start - size, value, size) : start;
    default:
        return NULL;
    }
}

/* Returns 0, with *offset as it was, to leave the varbind to the general encoder. */
static int
rbuild_short_varbind(u_char *packet, size_t packet_size, size_t *offset,
                     const oid *name, size_t name_length,
                     u_char type, const void *value, size_t value_size)
{
    u_char         *end, *value_start, *start;

    if (name_length < 2 || name_length >= SHORT_LENGTH_LIMIT || name[0] > 1 || name[1] >= 40 ||
        value_size >= SHORT_LENGTH_LIMIT || packet_size - *offset <
        name_length * LONGEST_SUBID + value_size + LONGEST_NUMBER + THREE_HEADERS)
        return 0;
    end = packet + packet_size - *offset;
    start = prepend_value(end, type, value, value_size);
    if (!start)
        return 0;
    start = value_start = prepend_header(start, end, type);
    while (name_length > 2)
        start = prepend_subid(start, (uint32_t) name[--name_length]);
    *--start = (u_char) (name[0] * 40 + name[1]);
    start = prepend_header(start, value_start, ASN_OBJECT_ID);
    if (end - start >= SHORT_LENGTH_LIMIT)
        return 0;
    *offset += end - prepend_header(start, end, ASN_SEQUENCE | ASN_CONSTRUCTOR);
    return 1;
}

#endif                          /* SHORT_VARBIND_H */
