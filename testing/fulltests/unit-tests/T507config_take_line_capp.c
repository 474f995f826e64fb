/* HEADER A module can take a line from its token's parser */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

static int      parsed;

static void
parse(const char *token, char *line)
{
    (void) token, (void) line;
    parsed++;
}

static int
take_mine(const char *token, char *line)
{
    return strcmp(token, "example") == 0 && strcmp(line, "mine") == 0;
}

int
main(void)
{
    char            mine[] = "example mine", theirs[] = "example theirs";

    netsnmp_ds_set_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_APPTYPE, "test");
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_HAVE_READ_CONFIG, 1);
    register_config_handler("test", "example", parse, NULL, NULL);
    netsnmp_config_take_line = take_mine;
    netsnmp_config(mine);
    OK(parsed == 0, "the parser does not get a line that is taken");
    netsnmp_config(theirs);
    OK(parsed == 1, "it gets the others");
    PLAN(__test_counter);
    return 0;
}
