/* The parsers of the kernel's text: files under /proc, and drivers' names. */

#include "netlink-mirror/kernel/ether_errors.h"
#include "netlink-mirror/kernel/ipv6_counters.h"

#include "fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char     *text = (const char *) data;
    char            name[NETSNMP_MIRROR_NAME_SIZE];
    netsnmp_mirror_counters counters;
    netsnmp_mirror_ipv6_counters ipv6;
    netsnmp_mirror_driver_errors errors = { 0 };

    if (netsnmp_mirror_parse_proc_line(text, size, name, &counters))
        assert(memchr(name, '\0', sizeof(name)));
    netsnmp_mirror_parse_snmp6(text, size, &ipv6);
    netsnmp_mirror_parse_statistic(text, size, 1, &errors);
    assert(errors.known >> NETSNMP_MIRROR_DRIVER_ERRORS == 0);
    return 0;
}
