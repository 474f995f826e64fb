/* HEADER An empty string from a pass script touches nothing before its buffer */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>
#include <net-snmp/library/testing.h>

#include "ucd-snmp/pass_common.h"

int
main(void)
{
    char            type[] = "string\n", memory[] = "\r\n";
    struct variable variable = { 0 };
    size_t          length = 1;

    netsnmp_internal_pass_parse(type, memory + 1, &length, &variable);
    OK(variable.type == ASN_OCTET_STR && length == 0, "the value is an empty string");
    OK(memory[0] == '\r', "the byte before it is untouched");

    PLAN(__test_counter);
    return 0;
}
