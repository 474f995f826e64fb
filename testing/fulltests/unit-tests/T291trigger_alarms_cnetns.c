/* HEADER A disabled trigger leaves no alarm behind */

#include "../support/netns_test.h"

#ifdef USING_DISMAN_EVENT_MTETRIGGER_MODULE
#include "disman/event/mteTrigger.h"

static int
alarms_of(const struct mteTrigger *trigger)
{
    unsigned int    number = snmp_alarm_register(1, 0, mteTrigger_run, NULL);
    int             found = 0;

    snmp_alarm_unregister(number);
    while (--number) {
        const struct snmp_alarm *alarm = sa_find_specific(number);

        found += alarm && alarm->clientarg == trigger;
    }
    return found;
}

int
main(void)
{
    static struct mteTrigger trigger;

    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID,
                           NETSNMP_DS_LIB_ALARM_DONT_USE_SIG, 1);
    trigger.mteTriggerFrequency = 600;
    mteTrigger_enable(&trigger);
    OK(alarms_of(&trigger) > 0, "an enabled trigger has an alarm");
    mteTrigger_disable(&trigger);
    OK(alarms_of(&trigger) == 0, "it has none once it is disabled");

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
