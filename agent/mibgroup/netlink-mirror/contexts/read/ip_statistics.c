/* Counters are found by name, because kernels add new ones between the old. */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "netlink-mirror/kernel/proc.h"
#include "ip_statistics.h"

#define SPACE " \t\n"
#define MOST_FIELDS 64

typedef const char *const counter_names[NETSNMP_MIRROR_GROUP_SIZE];

static counter_names ip_names = {
    NULL, "Forwarding", "DefaultTTL", "InReceives", "InHdrErrors", "InAddrErrors",
    "ForwDatagrams", "InUnknownProtos", "InDiscards", "InDelivers", "OutRequests",
    "OutDiscards", "OutNoRoutes", "ReasmTimeout", "ReasmReqds", "ReasmOKs", "ReasmFails",
    "FragOKs", "FragFails", "FragCreates", "InNoRoutes", "InTruncatedPkts", "InOctets",
    "OutOctets", "InMcastPkts", "OutMcastPkts", "InMcastOctets", "OutMcastOctets",
    "InBcastPkts", "OutBcastPkts"
};
static counter_names icmp_names = {
    NULL, "InMsgs", "InErrors", "InDestUnreachs", "InTimeExcds", "InParmProbs",
    "InSrcQuenchs", "InRedirects", "InEchos", "InEchoReps", "InTimestamps",
    "InTimestampReps", "InAddrMasks", "InAddrMaskReps",
    "OutMsgs", "OutErrors", "OutDestUnreachs", "OutTimeExcds", "OutParmProbs",
    "OutSrcQuenchs", "OutRedirects", "OutEchos", "OutEchoReps", "OutTimestamps",
    "OutTimestampReps", "OutAddrMasks", "OutAddrMaskReps"
};
static counter_names tcp_names = {
    NULL, "RtoAlgorithm", "RtoMin", "RtoMax", "MaxConn", "ActiveOpens", "PassiveOpens",
    "AttemptFails", "EstabResets", "CurrEstab", "InSegs", "OutSegs", "RetransSegs",
    NULL, "InErrs", "OutRsts"
};
static counter_names udp_names = { NULL, "InDatagrams", "NoPorts", "InErrors", "OutDatagrams" };

static const struct section {
    const char     *prefix;
    int             protocol;
    const char     *const *names;
} sections[] = {
    { "Ip:", NETSNMP_MIRROR_OF_IP, ip_names },
    { "IpExt:", NETSNMP_MIRROR_OF_IP, ip_names },
    { "Icmp:", NETSNMP_MIRROR_OF_ICMP, icmp_names },
    { "Tcp:", NETSNMP_MIRROR_OF_TCP, tcp_names },
    { "Udp:", NETSNMP_MIRROR_OF_UDP, udp_names },
    { "Ip6", NETSNMP_MIRROR_OF_IP6, ip_names },
    { "Icmp6", NETSNMP_MIRROR_OF_ICMP6, icmp_names },
    { "Udp6", NETSNMP_MIRROR_OF_UDP6, udp_names }
};

typedef struct reading {
    netsnmp_mirror_ip_statistics *to;
    /* The counter in each field of the next line, or 0. */
    uint8_t         counter_in[MOST_FIELDS];
} reading;

/* What follows the prefix, or NULL. */
static char    *
after(char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Moves *line past the section's prefix.  NULL for a line that is of no interest. */
static const struct section *
section_of(char **line)
{
    size_t          i;

    for (i = 0; i < sizeof(sections) / sizeof(*sections); i++) {
        char           *rest = after(*line, sections[i].prefix);

        if (rest) {
            *line = rest;
            return &sections[i];
        }
    }
    return NULL;
}

static uint8_t
counter_named(const struct section *section, const char *name)
{
    size_t          counter;

    if (section->protocol == NETSNMP_MIRROR_OF_IP6 && strcmp(name, "OutForwDatagrams") == 0)
        return IP_STAT_FORW_DATAGRAMS;
    for (counter = 1; counter < NETSNMP_MIRROR_GROUP_SIZE; counter++)
        if (section->names[counter] && strcmp(section->names[counter], name) == 0)
            return (uint8_t) counter;
    return 0;
}

static void
keep(netsnmp_mirror_counter_group *group, unsigned counter, uint64_t value)
{
    if (!counter)
        return;
    group->of[counter] = value;
    group->known |= 1U << counter;
}

/* In snmp and netstat a line of names comes before each line of values. */
static int
take_ipv4_line(char *line, void *context)
{
    reading        *self = context;
    const struct section *section = section_of(&line);
    char           *word = section ? strtok_r(line, SPACE, &line) : NULL;
    size_t          field;

    for (field = 0; word && field < MOST_FIELDS; field++, word = strtok_r(NULL, SPACE, &line)) {
        if (*word >= 'A' && *word <= 'Z')
            self->counter_in[field] = counter_named(section, word);
        else
            keep(&self->to->groups[section->protocol], self->counter_in[field],
                 strtoull(word, NULL, 10));
    }
    return 0;
}

#ifdef NETSNMP_ENABLE_IPV6
static netsnmp_mirror_icmp_messages *
messages_of(netsnmp_mirror_ip_statistics *all, const char *type)
{
    all->has_icmp6_types = 1;
    return &all->icmp6[(uint8_t) strtoul(type, NULL, 10)];
}

/* In snmp6 a line has one name and its value. */
static int
take_ipv6_line(char *line, void *context)
{
    netsnmp_mirror_ip_statistics *to = context;
    const struct section *section = section_of(&line);
    char           *name = section ? strtok_r(line, SPACE, &line) : NULL;
    const char     *type;
    uint64_t        value;

    if (!name)
        return 0;
    value = line ? strtoull(line, NULL, 10) : 0;
    if ((type = after(name, "InType")) != NULL) {
        messages_of(to, type)->has_in = 1;
        messages_of(to, type)->in = (uint32_t) value;
    } else if ((type = after(name, "OutType")) != NULL) {
        messages_of(to, type)->has_out = 1;
        messages_of(to, type)->out = (uint32_t) value;
    }
    keep(&to->groups[section->protocol], counter_named(section, name), value);
    return 0;
}
#endif

static int
read_statistics(const netsnmp_mirror_reader *reader, void **contents)
{
    reading         self = { .to = calloc(1, sizeof(netsnmp_mirror_ip_statistics)) };
    int             rc;

    (void) reader;
    *contents = self.to;
    if (!self.to)
        return -ENOMEM;
    rc = netsnmp_mirror_read_lines("/proc/net/snmp", take_ipv4_line, &self);
    if (rc < 0)
        return rc;
    /* A kernel may lack the other two. */
    rc = netsnmp_mirror_read_lines("/proc/net/netstat", take_ipv4_line, &self);
#ifdef NETSNMP_ENABLE_IPV6
    if (rc == 0 || rc == -ENOENT)
        rc = netsnmp_mirror_read_lines("/proc/net/snmp6", take_ipv6_line, self.to);
#endif
    return rc == -ENOENT ? 0 : rc;
}

static int
read_sysctl(const netsnmp_mirror_reader *reader, void **contents)
{
    char            text[32];
    long           *value = *contents = malloc(sizeof(*value));
    int             rc = !value ? -ENOMEM :
        netsnmp_mirror_read_start(netsnmp_mirror_open_proc(reader->name), text, sizeof(text));

    if (value)
        *value = rc > 0 ? strtol(text, NULL, 10) : -1;
    return rc > 0 || rc == -ENOENT ? 0 : rc;
}

const netsnmp_mirror_reader
    netsnmp_mirror_ip_statistics_reader = { "the IP statistics", read_statistics, free, 0 },
    netsnmp_mirror_ip6_forwarding = { "/proc/sys/net/ipv6/conf/all/forwarding", read_sysctl, free, 0 },
    netsnmp_mirror_ip6_hop_limit = { "/proc/sys/net/ipv6/conf/all/hop_limit", read_sysctl, free, 0 },
    netsnmp_mirror_ip6_default_hop_limit =
        { "/proc/sys/net/ipv6/conf/default/hop_limit", read_sysctl, free, 0 };
