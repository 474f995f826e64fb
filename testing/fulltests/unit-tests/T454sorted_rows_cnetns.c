/* HEADER nsVacmAccessTable and nsModuleTable show each change, and try few rows for a value */

#include "../support/netns_request.h"

#define ROWS 500
#define MODULE_TIMEOUT ".1.3.6.1.4.1.8072.1.2.1.1.6.0.10"
#define OVERRIDDEN ".1.3.6.1.4.1.8072.9999.9999.1"
#define CONTEXT_MATCH ".1.3.6.1.4.1.8072.1.9.1.1.2"
#define ROW_STATUS ".1.3.6.1.4.1.8072.1.9.1.1.5"
/* The read view of group "g", for any model and no authentication. */
#define INDEX ".1.103.0.0.1.4.114.101.97.100"

static int      labels_found;

#ifdef __ELF__
/* The table asks for this label for each row that it makes. */
char           *counted_label(const char *, int) __asm__("se_find_label_in_slist");

char *
counted_label(const char *list, int value)
{
    labels_found++;
    return se_find_label_in_list(se_find_slist(list), value);
}
#endif

static void
configure(const char *text)
{
    char            line[STRINGMAX];

    strlcpy(line, text, sizeof(line));
    netsnmp_config_remember(line);
    netsnmp_config_process_memories();
}

int
main(void)
{
    static oid      overridden[] = { 1, 3, 6, 1, 4, 1, 8072, 9999, 9999, 1 };
    netsnmp_session *session;
    char            line[80];
    int             i;

    ip("link set lo up");
    apply();
    session = start_agent("override,nsModuleTable,nsVacmAccessTable");

    OK(request(session, SNMP_MSG_GET, MODULE_TIMEOUT OVERRIDDEN ".255") != 0, "no module");
    configure("override " OVERRIDDEN " integer 7");
    OK(request(session, SNMP_MSG_GET, MODULE_TIMEOUT OVERRIDDEN ".255") == 0, "a new module");
    unregister_mib_priority(overridden, OID_LENGTH(overridden), 255);
    OK(request(session, SNMP_MSG_GET, MODULE_TIMEOUT OVERRIDDEN ".255") != 0, "it has gone");

    for (i = 0; i < ROWS; i++) {
        snprintf(line, sizeof(line), "access group%d \"\" any noauth exact v v v", i);
        configure(line);
    }
    OK(request(session, SNMP_MSG_GET, CONTEXT_MATCH INDEX) != 2, "no row");
    configure("setaccess g \"\" any noauth prefix write v");
    OK(request(session, SNMP_MSG_GET, CONTEXT_MATCH INDEX) != 2, "a row for another view");
    configure("setaccess g \"\" any noauth prefix read v");
    OK(request(session, SNMP_MSG_GET, CONTEXT_MATCH INDEX) == 2, "a new view of an old row");
    labels_found = 0;
    OK(request(session, SNMP_MSG_GETNEXT, CONTEXT_MATCH) == 2, "it is the first");
    OKF(labels_found < ROWS / 10, ("%d rows were tried for that", labels_found));
    set(session, ROW_STATUS INDEX "=6");
    OK(request(session, SNMP_MSG_GET, CONTEXT_MATCH INDEX) != 2, "a SET destroys it");

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
