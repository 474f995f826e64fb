#include <net-snmp/net-snmp-config.h>

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "patterns.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct netsnmp_mirror_pattern {
    int             is_kind;
    char            text[128];
};

/* The faults below would each match no link, and so go unnoticed. */

static const char *
fault_of_kind(const char *kind)
{
    if (kind[strspn(kind, LETTERS "0123456789_-")])
        return "a kind is a word such as veth, as \"ip -details link\" shows it";
    if (strlen(kind) >= NETSNMP_MIRROR_NAME_SIZE)
        return "a kind has at most 15 characters";
    return strcasecmp(kind, "tap") ? NULL : "the kernel's kind for a tap is tun";
}

static const char *
fault_of_pattern(const char *pattern)
{
    const char     *bracket = strrchr(pattern, '[');
    char            last = pattern[strlen(pattern) - 1];

    if (pattern[0] == '^' || last == '$' || strchr(pattern, '|'))
        return "patterns are a shell's, such as veth*, and not regular expressions";
    if (strchr(pattern, '`') || strstr(pattern, "\xe2\x80") || strstr(pattern, "\xc2"))
        return "it has a typographic quote, dash or space; retype it in plain characters";
    if (strchr(pattern, '/'))
        return "no link's name holds a /";
    if (bracket && !strchr(bracket, ']'))
        return "it has a [ without a ]";
    if (last == '\\')
        return "it ends in a backslash";
    if (!strpbrk(pattern, "*[\\") && strlen(pattern) >= NETSNMP_MIRROR_NAME_SIZE)
        return "a link's name has at most 15 characters";
    return NULL;
}

int
netsnmp_mirror_is_known_kind(const char *kind, size_t length)
{
    static const char *const kinds[] = {
        "amt", "bareudp", "batadv", "bond", "bridge", "caif", "can", "dsa", "dummy", "erspan",
        "geneve", "gre", "gretap", "gtp", "hsr", "ifb", "ip6erspan", "ip6gre", "ip6gretap",
        "ip6tnl", "ipip", "ipoib", "ipvlan", "ipvtap", "lowpan", "macsec", "macvlan", "macvtap",
        "netkit", "nlmon", "openvswitch", "ovpn", "ovpn-dco", "pfcp", "ppp", "rmnet", "sit",
        "team", "tun", "vcan", "veth", "virt_wifi", "vlan", "vrf", "vsockmon", "vti", "vti6",
        "vxcan", "vxlan", "wireguard", "wwan", "xfrm"
    };
    size_t          i;

    for (i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++)
        if (strlen(kinds[i]) == length && strncasecmp(kinds[i], kind, length) == 0)
            return 1;
    return 0;
}

const char     *
netsnmp_mirror_patterns_add(netsnmp_mirror_patterns *patterns, int is_kind, const char *text,
                            size_t length)
{
    struct netsnmp_mirror_pattern pattern = { .is_kind = is_kind }, *kept;
    const char     *fault;

    if (length == 0 || length >= sizeof(pattern.text))
        return "it must have 1 to 127 characters";
    memcpy(pattern.text, text, length);
    fault = is_kind ? fault_of_kind(pattern.text) : fault_of_pattern(pattern.text);
    if (fault)
        return fault;
    if ((kept = netsnmp_mirror_array_add(patterns, sizeof(*kept))) == NULL)
        return "out of memory";
    *kept = pattern;
    return NULL;
}

int
netsnmp_mirror_patterns_match(const netsnmp_mirror_patterns *patterns,
                              const netsnmp_mirror_link *link)
{
    const struct netsnmp_mirror_pattern *list = patterns->records;
    size_t          i;

    for (i = 0; i < patterns->count; i++)
        if ((list[i].is_kind ? strcasecmp(list[i].text, link->kind) :
             fnmatch(list[i].text, link->name, 0)) == 0)
            return 1;
    return 0;
}

void
netsnmp_mirror_patterns_free(netsnmp_mirror_patterns *patterns)
{
    free(patterns->records);
    *patterns = (netsnmp_mirror_patterns) { 0 };
}
