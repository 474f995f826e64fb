/* HEADER The byte before an empty context does not make it a prefix */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

static int
opens(const char *context)
{
    return vacm_getAccessEntry("grpu", context, SNMP_SEC_MODEL_USM, SNMP_SEC_LEVEL_NOAUTH) != NULL;
}

int
main(void)
{
    static const char star[] = "*";

    OK(netsnmp_vacm_simple_usm_add("u", 0, SNMP_SEC_LEVEL_NOAUTH, NULL, NULL, 0, &star[1]) ==
       SNMPERR_SUCCESS, "the user is added");
    OK(opens(""), "it has the default context");
    OK(!opens("other"), "it has no other");

    PLAN(__test_counter);
    return 0;
}
