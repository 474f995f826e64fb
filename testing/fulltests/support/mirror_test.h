/* For a cmirror test, which defines test() if the mirror is built.  It only reads the host. */
#ifndef MIRROR_TEST_H
#define MIRROR_TEST_H

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/agent/mib_module_config.h>
#include <net-snmp/library/testing.h>

#define LOOPBACK 1

#ifdef USING_NETLINK_MIRROR_BASE_LOOP_MODULE
#define MIRROR_IS_BUILT 1
static void     test(void);
#endif

int
main(void)
{
#ifdef MIRROR_IS_BUILT
    test();
    PLAN(__test_counter);
#else
    (void) __test_counter;
    printf("1..0 # SKIP the netlink mirror is not built\n");
#endif
    return 0;
}

#endif /* MIRROR_TEST_H */
