#include <net-snmp/net-snmp-config.h>

#include <string.h>
#include <libmnl/libmnl.h>

#include "attributes.h"

void
netsnmp_mirror_split_bytes(const void *bytes, size_t size,
                           netsnmp_mirror_attributes *found)
{
    const char     *at = bytes;

    memset(found, 0, sizeof(*found));
    /* Not mnl_attr_for_each: four library calls an attribute slow a dump. */
    while (size >= sizeof(struct nlattr)) {
        const struct nlattr *attribute = (const void *) at;
        size_t          step = MNL_ALIGN((size_t) attribute->nla_len);
        unsigned        type = attribute->nla_type & NLA_TYPE_MASK;

        if (attribute->nla_len < sizeof(*attribute) ||
            attribute->nla_len > size)
            return;
        if (type < NETSNMP_MIRROR_ATTRIBUTE_TYPES)
            found->of[type] = attribute;
        if (step >= size)
            return;
        at += step;
        size -= step;
    }
}

const void     *
netsnmp_mirror_split_message(const struct nlmsghdr *message,
                             size_t header_size,
                             netsnmp_mirror_attributes *found)
{
    size_t          start = MNL_NLMSG_HDRLEN + MNL_ALIGN(header_size);

    if (message->nlmsg_len < start)
        return NULL;
    netsnmp_mirror_split_bytes((const char *) message + start,
                               message->nlmsg_len - start, found);
    return message + 1;
}

size_t
netsnmp_mirror_attribute_size(const struct nlattr *attribute)
{
    return attribute ? attribute->nla_len - sizeof(*attribute) : 0;
}

void
netsnmp_mirror_split_nest(const struct nlattr *nest,
                          netsnmp_mirror_attributes *found)
{
    netsnmp_mirror_split_bytes(nest ? nest + 1 : NULL,
                               netsnmp_mirror_attribute_size(nest), found);
}

size_t
netsnmp_mirror_attribute_copy(const struct nlattr *attribute, void *to,
                              size_t size)
{
    size_t          count = netsnmp_mirror_attribute_size(attribute);

    if (count > size)
        count = size;
    if (count)
        memcpy(to, attribute + 1, count);
    memset((char *) to + count, 0, size - count);
    return count;
}

void
netsnmp_mirror_attribute_text(const struct nlattr *attribute, char *to,
                              size_t size)
{
    netsnmp_mirror_attribute_copy(attribute, to, size - 1);
    to[size - 1] = '\0';
}

uint32_t
netsnmp_mirror_attribute_u32(const struct nlattr *attribute)
{
    uint32_t        value = 0;

    if (netsnmp_mirror_attribute_size(attribute) >= sizeof(value))
        memcpy(&value, attribute + 1, sizeof(value));
    return value;
}

uint8_t
netsnmp_mirror_attribute_u8(const struct nlattr *attribute)
{
    return netsnmp_mirror_attribute_size(attribute) ?
        *(const uint8_t *) (attribute + 1) : 0;
}
