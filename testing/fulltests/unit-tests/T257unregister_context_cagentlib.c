/* HEADER Unregistering a handler does not use its context's name after freeing it */

/* The debugging output shows each name that is looked up, and free() overwrites one. */
static const oid name[] = { 1, 3, 6, 1, 4, 1, 8072, 9999, 9999, 257 };
char            path[] = "/tmp/snmp-unregister-XXXXXX", line[256];
FILE           *log_file = fdopen(mkstemp(path), "r");
netsnmp_handler_registration *registration;
int             strangers = 0, lookups = 0;

#ifdef NETSNMP_NO_DEBUGGING
remove(path);
printf("1..0 # SKIP there is no debugging output\n");
return 0;
#endif

init_agent("snmpd");
registration = netsnmp_create_handler_registration("gone", NULL, name, OID_LENGTH(name),
                                                   HANDLER_CAN_RONLY);
registration->contextName = strdup("tenant");
OK(netsnmp_register_handler(registration) == MIB_REGISTERED_OK, "it is registered");

snmp_enable_filelog(path, 0);
debug_register_tokens("subtree");
snmp_set_do_debugging(1);
OK(netsnmp_unregister_handler(registration) == MIB_UNREGISTERED_OK, "it is unregistered");
snmp_set_do_debugging(0);
snmp_disable_log();

while (log_file && fgets(line, sizeof(line), log_file)) {
    if (strstr(line, "looking for subtree for context")) {
        lookups++;
        strangers += !strstr(line, "\"tenant\"");
    }
}
remove(path);
OKF(lookups > 0 && strangers == 0, ("%d of %d lookups had another name", strangers, lookups));
