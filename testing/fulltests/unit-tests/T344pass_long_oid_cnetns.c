/* HEADER An OID from a pass script stays within its array */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/library/testing.h>

#include "util_funcs.h"

#define NUMBERS 200

int
main(void)
{
    char            text[2 * NUMBERS + 1] = "";
    oid             name[NUMBERS] = { 0 };
    int             i;

    for (i = 0; i < NUMBERS; i++)
        strlcat(text, ".1", sizeof(text));
    OK(parse_miboid(text, name) == MAX_OID_LEN, "it is cut at the limit");
    OK(name[MAX_OID_LEN - 1] == 1 && name[MAX_OID_LEN] == 0, "nothing is written beyond that");

    PLAN(__test_counter);
    return 0;
}
