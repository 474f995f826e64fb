#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "codec.h"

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

const void     *
netsnmp_mirror_seek_scalar(const netsnmp_mirror_index *from,
                           netsnmp_mirror_index *found)
{
    found->length = 1;
    found->id[0] = 0;
    return netsnmp_mirror_index_compare(from, found) <= 0 ? found : NULL;
}

static int
set_value(netsnmp_variable_list *var, u_char type, const void *value, size_t size)
{
    /* The library's setter, with its many cases, is the slow way. */
    if (size >= sizeof(var->buf) || (var->val.string && var->val.string != var->buf))
        return snmp_set_var_typed_value(var, type, value, size) ?
            SNMP_ERR_GENERR : SNMP_ERR_NOERROR;
    var->type = type;
    var->val.string = memcpy(var->buf, value, size);
    var->buf[size] = '\0';
    var->val_len = size;
    return SNMP_ERR_NOERROR;
}

int
netsnmp_mirror_set_integer(netsnmp_variable_list *var, long value)
{
    return set_value(var, ASN_INTEGER, &value, sizeof(value));
}

int
netsnmp_mirror_set_unsigned(netsnmp_variable_list *var, u_char type,
                            uint64_t value)
{
    u_long          low = (uint32_t) value;

    return set_value(var, type, &low, sizeof(low));
}

int
netsnmp_mirror_set_counter64(netsnmp_variable_list *var, uint64_t value)
{
    struct counter64 halves;

    halves.high = (uint32_t) (value >> 32);
    halves.low = (uint32_t) value;
    return set_value(var, ASN_COUNTER64, &halves, sizeof(halves));
}

int
netsnmp_mirror_set_string(netsnmp_variable_list *var, const void *bytes,
                          size_t size)
{
    return set_value(var, ASN_OCTET_STR, size ? bytes : "", size);
}

int
netsnmp_mirror_set_ip_address(netsnmp_variable_list *var, const uint8_t *address)
{
    return set_value(var, ASN_IPADDRESS, address, 4);
}

int
netsnmp_mirror_set_oid(netsnmp_variable_list *var, const oid *ids, size_t length)
{
    return set_value(var, ASN_OBJECT_ID, ids, length * sizeof(oid));
}

int
netsnmp_mirror_set_null_oid(netsnmp_variable_list *var)
{
    static const oid zero_dot_zero[] = { 0, 0 };

    return netsnmp_mirror_set_oid(var, zero_dot_zero, OID_LENGTH(zero_dot_zero));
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
