#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include "values.h"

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
netsnmp_mirror_set_truth(netsnmp_variable_list *var, int truth)
{
    return netsnmp_mirror_set_integer(var, truth ? TV_TRUE : TV_FALSE);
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
netsnmp_mirror_set_text(netsnmp_variable_list *var, const char *text)
{
    return netsnmp_mirror_set_string(var, text, strlen(text));
}

int
netsnmp_mirror_set_mac(netsnmp_variable_list *var, const uint8_t *mac)
{
    static const uint8_t none[6];

    return netsnmp_mirror_set_string(var, mac,
                                     memcmp(mac, none, sizeof(none)) ? sizeof(none) : 0);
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
