/* HEADER Copying a route reads no further than its policy */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/data_access/route.h>
#include <net-snmp/library/testing.h>

#include <sys/mman.h>
#include <unistd.h>

int
main(void)
{
    static const oid policy[] = { 0, 0, 7 };
    netsnmp_route_entry *route = netsnmp_access_route_entry_create();
    netsnmp_route_entry *copy = netsnmp_access_route_entry_create();
    size_t          page = sysconf(_SC_PAGESIZE);
    char           *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    /* The policy ends where an unreadable page starts, so an overread kills. */
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0) {
        puts("Bail out! cannot map the pages");
        return 1;
    }
    route->rt_policy = memcpy(pages + page - sizeof(policy), policy,
                              sizeof(policy));
    route->rt_policy_len = sizeof(policy);

    OK(netsnmp_access_route_entry_copy(copy, route) == 0, "it is copied");
    OK(copy->rt_policy_len == sizeof(policy) &&
       memcmp(copy->rt_policy, policy, sizeof(policy)) == 0,
       "the copy has the whole policy");

    route->rt_policy = NULL;
    netsnmp_access_route_entry_free(route);
    netsnmp_access_route_entry_free(copy);
    PLAN(__test_counter);
    return 0;
}
