/* The parsers of the kernel's text: files under /proc, and drivers' names. */

#include "netlink-mirror/host/mounts/read/mountinfo.h"
#include "netlink-mirror/kernel/ether_errors.h"
#include "netlink-mirror/kernel/ipv6_counters.h"

#include "fuzz.h"

static void
parse_mounts(const char *text, size_t size)
{
    netsnmp_mirror_mountinfo info = { .text = strndup(text, size) };
    size_t          i;

    assert(info.text && netsnmp_mirror_mountinfo_parse(&info) == 0);
    for (i = 0; i < info.count; i++)
        assert(strlen(info.lines[i].path) + strlen(info.lines[i].device) < size);
    netsnmp_mirror_mountinfo_clear(&info);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char           *text = strndup((const char *) data, size);
    char            name[NETSNMP_MIRROR_NAME_SIZE];
    netsnmp_mirror_counters counters;
    netsnmp_mirror_ipv6_counters ipv6;
    netsnmp_mirror_driver_errors errors = { 0 };

    if (netsnmp_mirror_parse_proc_line(text, name, &counters))
        assert(memchr(name, '\0', sizeof(name)));
    netsnmp_mirror_parse_snmp6(text, &ipv6);
    netsnmp_mirror_parse_statistic(data, size, 1, &errors);
    assert(errors.known >> NETSNMP_MIRROR_DRIVER_ERRORS == 0);
    parse_mounts((const char *) data, size);
    free(text);
    return 0;
}
