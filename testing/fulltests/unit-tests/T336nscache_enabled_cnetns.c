/* HEADER nsCacheEnabled says whether caching is on */

#include "../support/netns_request.h"

#define ENABLED ".1.3.6.1.4.1.8072.1.5.2.0"
#define LOADS ".1.3.6.1.4.1.8072.9999.1.0"

static int      loads;

static int
load(netsnmp_cache *cache, void *magic)
{
    (void) cache, (void) magic;
    loads++;
    return 0;
}

int
main(void)
{
    static const oid name[] = { 1, 3, 6, 1, 4, 1, 8072, 9999, 1, 0 };
    netsnmp_session *session;
    netsnmp_handler_registration *registration;

    ip("link set lo up");
    apply();
    session = start_agent("nsCache");
    registration = netsnmp_create_handler_registration("loads", NULL, name,
                                    OID_LENGTH(name), HANDLER_CAN_RONLY);
    netsnmp_register_watched_instance(registration,
        netsnmp_create_watcher_info(&loads, sizeof(loads), ASN_INTEGER,
                                    WATCHER_FIXED_SIZE));
    netsnmp_inject_handler(registration,
        netsnmp_get_cache_handler(600, load, NULL, name, OID_LENGTH(name)));

    OK(request(session, SNMP_MSG_GET, ENABLED) == TV_TRUE, "it is true at first");
    OK(request(session, SNMP_MSG_GET, LOADS) == 1, "a request loads the cache");
    OK(request(session, SNMP_MSG_GET, LOADS) == 1, "and the next uses it");
    OK(set(session, ENABLED "=2") == TV_FALSE, "it is set to false");
    OK(request(session, SNMP_MSG_GET, LOADS) == 2, "then a request loads anew");
    OK(request(session, SNMP_MSG_GET, ENABLED) == TV_FALSE, "it reads as false");
    OK(set(session, ENABLED "=1") == TV_TRUE, "it is set to true");
    OK(request(session, SNMP_MSG_GET, LOADS) == 2, "then the cache serves again");

    snmp_close(session);
    PLAN(__test_counter);
    return 0;
}
