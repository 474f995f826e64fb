/*
 * The files are readable by anyone.  Netlink has the same figures, but only for
 * CAP_NET_ADMIN, and asking there would load the module.
 */
#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "netlink-mirror/kernel/proc.h"
#include "conntrack.h"

#define SPACE " \n"

/*
 * The first line names the fields, which differ between kernels.  Each other line has
 * one CPU's counts.  They wrap at 2^32, and so does their sum.
 */
static int
take_counts(char *line, void *conntrack)
{
    static const char *const names[] = {
        [NETSNMP_MIRROR_CT_FAILED_INSERTS] = "insert_failed",
        [NETSNMP_MIRROR_CT_DROPS] = "drop",
        [NETSNMP_MIRROR_CT_EARLY_DROPS] = "early_drop"
    };
    netsnmp_mirror_conntrack *to = conntrack;
    int             is_header = strncmp(line, "entries", strlen("entries")) == 0;
    unsigned        field, value;

    for (field = 1; *(line += strspn(line, SPACE)); field++) {
        size_t          length = strcspn(line, SPACE);

        for (value = NETSNMP_MIRROR_CT_FAILED_INSERTS; value < NETSNMP_MIRROR_CT_VALUES; value++) {
            if (!is_header && to->field_of[value] == field) {
                to->of[value] += (uint32_t) strtoul(line, NULL, 16);
                to->known[value] = 1;
            } else if (is_header && length == strlen(names[value]) &&
                       memcmp(line, names[value], length) == 0) {
                to->field_of[value] = field;
            }
        }
        line += length;
    }
    return 0;
}

static int
take_number(char *line, void *number)
{
    *(uint32_t *) number = (uint32_t) strtoul(line, NULL, 10);
    return 0;
}

/* Not netsnmp_mirror_read_sysctl(), to which a lack of descriptors is a missing file. */
static int
read_number(const char *path, netsnmp_mirror_conntrack *to, unsigned value)
{
    int             rc = netsnmp_mirror_read_lines(path, take_number, &to->of[value]);

    to->known[value] = rc == 0;
    return rc == -ENOENT ? 0 : rc;
}

static int
read_conntrack(const netsnmp_mirror_reader *reader, void **contents)
{
    netsnmp_mirror_conntrack *to = *contents = calloc(1, sizeof(*to));
    int             rc;

    (void) reader;
    if (!to)
        return -ENOMEM;
    rc = read_number("/proc/sys/net/netfilter/nf_conntrack_count", to, NETSNMP_MIRROR_CT_ENTRIES);
    if (rc == 0)
        rc = read_number("/proc/sys/net/netfilter/nf_conntrack_max", to, NETSNMP_MIRROR_CT_MAXIMUM);
    if (rc == 0)
        rc = netsnmp_mirror_read_lines("/proc/net/stat/nf_conntrack", take_counts, to);
    return rc == -ENOENT ? 0 : rc;
}

const netsnmp_mirror_reader netsnmp_mirror_conntrack_reader = {
    .name = "the figures of connection tracking",
    .read = read_conntrack,
    .free = free
};
