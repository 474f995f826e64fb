/* HEADER A disabled trigger leaves no alarm behind */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/library/testing.h>

#ifdef USING_DISMAN_EVENT_MTETRIGGER_MODULE
#include "disman/event/mteTrigger.h"

int
main(void)
{
    static struct mteTrigger trigger;

    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID,
                           NETSNMP_DS_LIB_ALARM_DONT_USE_SIG, 1);
    trigger.mteTriggerFrequency = 600;
    mteTrigger_enable(&trigger);
    OK(sa_find_next() != NULL, "an enabled trigger has an alarm");
    mteTrigger_disable(&trigger);
    OK(sa_find_next() == NULL, "it has none once it is disabled");

    PLAN(__test_counter);
    return 0;
}
#else
int
main(void)
{
    puts("1..0 # SKIP the Event MIB is not built");
    return 0;
}
#endif
