#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include "names.h"

/* No tilde, so that no name can pass for another's short form. */
#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:+=,"
#define DIGEST_BYTES 8
#define START_LENGTH (NETSNMP_MIRROR_LONGEST_CONTEXT - 1 - 2 * DIGEST_BYTES)

int
netsnmp_mirror_name_as_is(netsnmp_mirror_context_name *name, const char *text)
{
    size_t          length = strlen(text);

    memset(name, 0, sizeof(*name));
    if (length > NETSNMP_MIRROR_LONGEST_CONTEXT)
        return 0;
    name->length = (uint8_t) length;
    memcpy(name->text, text, length);
    return 1;
}

int
netsnmp_mirror_is_plain_name(const char *text)
{
    size_t          length = strspn(text, PLAIN);

    return !text[length] && length <= NETSNMP_MIRROR_LONGEST_CONTEXT;
}

int
netsnmp_mirror_could_be_name(const char *text)
{
    return !text[strspn(text, PLAIN "~")];
}

int
netsnmp_mirror_name_by_digest(netsnmp_mirror_context_name *name, const char *text)
{
    u_char          digest[SNMP_MAXBUF_SMALL];
    size_t          i, size = sizeof(digest);

    memset(name, 0, sizeof(*name));
    if (sc_hash_type(NETSNMP_USMAUTH_HMACSHA1, (const u_char *) text, strlen(text), digest,
                     &size) != SNMPERR_SUCCESS)
        return 0;
    for (i = 0; text[i] && i < START_LENGTH; i++)
        name->text[name->length++] = (char) (strchr(PLAIN, text[i]) ? text[i] : '_');
    name->text[name->length++] = '~';
    for (i = 0; i < DIGEST_BYTES; i++, name->length += 2)
        snprintf(name->text + name->length, 3, "%02x", digest[i]);
    return 1;
}

void
netsnmp_mirror_name_index(const netsnmp_mirror_context_name *name, netsnmp_mirror_index *index)
{
    index->length = 0;
    netsnmp_mirror_index_add(index, name->length);
    netsnmp_mirror_index_add_bytes(index, (const uint8_t *) name->text, name->length);
}
