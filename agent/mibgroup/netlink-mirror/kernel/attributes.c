#include <net-snmp/net-snmp-config.h>

#include <string.h>
#include <libmnl/libmnl.h>

#include "attributes.h"

static int
note(const struct nlattr *attribute, void *found)
{
    unsigned        type = mnl_attr_get_type(attribute);

    if (type < NETSNMP_MIRROR_ATTRIBUTE_TYPES)
        ((netsnmp_mirror_attributes *) found)->of[type] = attribute;
    return MNL_CB_OK;
}

void
netsnmp_mirror_split_bytes(const void *bytes, size_t size,
                           netsnmp_mirror_attributes *found)
{
    memset(found, 0, sizeof(*found));
    if (size)
        mnl_attr_parse_payload(bytes, size, note, found);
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
    return attribute ? mnl_attr_get_payload_len(attribute) : 0;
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
    return netsnmp_mirror_attribute_size(attribute) >= sizeof(uint32_t) ?
        mnl_attr_get_u32(attribute) : 0;
}

uint8_t
netsnmp_mirror_attribute_u8(const struct nlattr *attribute)
{
    return netsnmp_mirror_attribute_size(attribute) ? mnl_attr_get_u8(attribute) : 0;
}
