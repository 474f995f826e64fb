#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <ctype.h>

#include "saved_line.h"

#define LOOPBACK_INDEX 1
/* Stock's reader keeps a byte for a NUL, and warns of an alias that fills the column. */
#define STOCK_ALIAS_LENGTH 63

static char    *
put_string(char *at, const char *field, const void *text, size_t length)
{
    return read_config_save_octet_string(at + sprintf(at, " %s:", field), text, length);
}

static char    *
put_values(char *at, const netsnmp_mirror_set_values *values, size_t longest)
{
    at += sprintf(at, " 14:%u", values->trap_enable);
    return put_string(at, "18", values->alias, SNMP_MIN(values->alias_length, longest));
}

void
netsnmp_mirror_format_saved_line(char line[NETSNMP_MIRROR_SAVED_LINE_SIZE], uint32_t if_index,
                                 const netsnmp_mirror_saved_link *link)
{
    const netsnmp_mirror_identity *identity = &link->identity;
    char           *at = line;

    at += sprintf(at, "ifXTable .%u", if_index ? if_index : LOOPBACK_INDEX);
    at = if_index ? put_values(at, &link->values, STOCK_ALIAS_LENGTH) : stpcpy(at, " 14:0");
    at = put_string(stpcpy(at, " $"), "name", identity->name, strlen(identity->name));
    if (identity->kind[0])
        at = put_string(at, "kind", identity->kind, strlen(identity->kind));
    if (!NETSNMP_MIRROR_IS_ZERO(identity->address))
        at = put_string(at, identity->own_address ? "mac" : "sharedmac", identity->address,
                        sizeof(identity->address));
    if (link->absent_since)
        at += sprintf(at, " absent:%lld", (long long) link->absent_since);
    if (!if_index || link->values.alias_length > STOCK_ALIAS_LENGTH)
        put_values(at, &link->values, sizeof(link->values.alias));
}

/* The length of the string, or -1 if it is malformed or does not fit. */
static int
get_string(const char *text, void *string, size_t room)
{
    const char     *digits = text + 2;
    char            word[NETSNMP_MIRROR_SAVED_LINE_SIZE];
    size_t          length;

    if (strncasecmp(text, "0x", 2) != 0) {
        copy_nword_const(text, word, sizeof(word));
        length = strlen(word);
    } else {
        for (length = 0; length <= room && isxdigit((u_char) digits[0]) &&
             isxdigit((u_char) digits[1]); digits += 2) {
            const char      pair[] = { digits[0], digits[1], '\0' };

            word[length++] = (char) strtoul(pair, NULL, 16);
        }
        if (*digits && !isspace((u_char) *digits))
            return -1;
    }
    if (length > room)
        return -1;
    memset(string, 0, room);
    memcpy(string, word, length);
    return (int) length;
}

static int
get_name(const char *text, char name[NETSNMP_MIRROR_NAME_SIZE])
{
    int             length = get_string(text, name, NETSNMP_MIRROR_NAME_SIZE - 1);

    return length > 0 && strlen(name) == (size_t) length;
}

/* -1 unless it is a decimal number up to highest. */
static int64_t
get_number(const char *text, int64_t highest)
{
    char           *end;
    long long       number = strtoll(text, &end, 10);

    return isdigit((u_char) *text) && (!*end || isspace((u_char) *end)) && number <= highest ?
        number : -1;
}

static int
is_field(const char *field, const char *name)
{
    return strncmp(field, name, strlen(name)) == 0;
}

/* A later release may add fields after the $. */
static const char *
get_field(const char *field, const char *value, int ours, netsnmp_mirror_saved_link *link)
{
    netsnmp_mirror_identity *identity = &link->identity;
    int64_t         number;

    if (is_field(field, "14:")) {
        number = get_number(value, TV_FALSE);
        link->values.trap_enable = (uint8_t) number;
        return number < 0 ? "ifLinkUpDownTrapEnable is not 0, 1 or 2" : NULL;
    }
    if (is_field(field, "18:")) {
        number = get_string(value, link->values.alias, sizeof(link->values.alias));
        link->values.alias_length = (uint8_t) SNMP_MAX(number, 0);
        return number < 0 ? "ifAlias is not a string of up to 64 bytes" : NULL;
    }
    if (!ours)
        return "only columns 14 and 18 can be restored";
    if (is_field(field, "name:"))
        return get_name(value, identity->name) ? NULL : "the name is not one of 1 to 15 bytes";
    if (is_field(field, "kind:"))
        return get_name(value, identity->kind) ? NULL : "the kind is not one of 1 to 15 bytes";
    if (is_field(field, "mac:") || is_field(field, "sharedmac:")) {
        identity->own_address = is_field(field, "mac:");
        number = get_string(value, identity->address, sizeof(identity->address));
        return number == sizeof(identity->address) ? NULL : "the address is not 6 bytes long";
    }
    if (is_field(field, "absent:") && (link->absent_since = get_number(value, INT64_MAX)) < 0)
        return "the time of absence is not a number";
    return NULL;
}

const char     *
netsnmp_mirror_parse_saved_line(const char *line, uint32_t *if_index,
                                netsnmp_mirror_saved_link *link)
{
    int64_t         index = get_number(line + (*line == '.'), INT32_MAX);
    int             ours = 0, identified = 0;
    char            skipped[2];

    if (index <= 0)
        return "it does not begin with an ifIndex";
    *if_index = (uint32_t) index;
    while ((line = copy_nword_const(line, skipped, sizeof(skipped))) != NULL) {
        const char     *value = line + strcspn(line, ": \t"), *fault;

        if (*line == '$') {
            ours = 1;
            continue;
        }
        if (*value++ != ':')
            return "a field is not of the form NAME:VALUE";
        fault = get_field(line, value, ours, link);
        if (fault)
            return fault;
        identified |= ours;
        line = value;
    }
    if (!ours)
        return "it lacks the $ that ends the columns";
    return identified && !link->identity.name[0] ? "it lacks the link's name" : NULL;
}
