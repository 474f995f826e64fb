/* HEADER A forward-encoded SNMPv3 message stays within its buffer */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#define UNTOUCHED 0xa5
#define VALUE_SIZE 600

/* Returns 1 if the message was built, 0 if refused and -1 if it overran. */
static int
build_in(size_t room)
{
    static const oid name[] = { 1, 3, 6, 1, 2, 1, 1, 1, 0 };
    static const u_char value[VALUE_SIZE];
    u_char          packet[2 * SNMP_MAX_MSG_SIZE];
    netsnmp_pdu    *pdu = snmp_pdu_create(SNMP_MSG_REPORT);
    netsnmp_session session;
    size_t          length = room, i;
    int             rc;

    snmp_sess_init(&session);
    pdu->version = SNMP_VERSION_3;
    pdu->securityModel = SNMP_SEC_MODEL_USM;
    pdu->securityLevel = SNMP_SEC_LEVEL_NOAUTH;
    pdu->securityName = strdup("");
    pdu->contextName = strdup("");
    snmp_pdu_add_variable(pdu, name, OID_LENGTH(name), ASN_OCTET_STR, value,
                          sizeof(value));

    memset(packet, UNTOUCHED, sizeof(packet));
    rc = snmpv3_packet_build(&session, pdu, packet, &length, NULL, 0);
    snmp_free_pdu(pdu);
    for (i = room; i < sizeof(packet); i++)
        if (packet[i] != UNTOUCHED)
            return -1;
    return rc == 0;
}

int
main(void)
{
    setenv("MIBS", "", 1);
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID,
                           NETSNMP_DS_LIB_DONT_PERSIST_STATE, 1);
    init_snmp("snmpv3-buffer-test");

    OK(build_in(SNMP_MAX_MSG_SIZE) == 1, "a message that fits is built");
    OK(build_in(SNMP_MIN_MAX_LEN) == 0, "one that does not is refused");

    snmp_shutdown("snmpv3-buffer-test");
    PLAN(__test_counter);
    return 0;
}
