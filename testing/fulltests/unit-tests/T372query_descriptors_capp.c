/* HEADER An internal query watches the descriptors that modules have registered */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/fd_event_manager.h>
#include <net-snmp/library/snmpCallbackDomain.h>
#include <net-snmp/library/testing.h>

#if defined(NETSNMP_TRANSPORT_CALLBACK_DOMAIN) && !defined(NETSNMP_DISABLE_SNMPV2C) && \
    !defined(WIN32)
#include <unistd.h>

static netsnmp_session *server;
static netsnmp_pdu *delegated;
static int      ends[2];

static int
delegate(int operation, netsnmp_session *session, int reqid, netsnmp_pdu *pdu, void *magic)
{
    (void) session, (void) reqid, (void) magic;
    if (operation != NETSNMP_CALLBACK_OP_RECEIVED_MESSAGE)
        return 1;
    delegated = snmp_clone_pdu(pdu);
    return write(ends[1], "", 1) == 1;
}

static void
answer(int fd, void *unused)
{
    (void) unused;
    unregister_readfd(fd);
    delegated->command = SNMP_MSG_RESPONSE;
    snmp_set_var_typed_integer(delegated->variables, ASN_INTEGER, 7);
    snmp_send(server, delegated);
}

static void
check_nothing(void)
{
}

int
main(void)
{
    static const oid name[] = { 1, 3, 6, 1, 4, 1, 8072, 9999, 9999, 1 };
    netsnmp_variable_list *var = NULL;
    netsnmp_session *client;

    init_snmp("testing");
    if (pipe(ends) != 0)
        return 1;
    register_readfd(ends[0], answer, NULL);
    server = netsnmp_callback_open(0, delegate, NULL, NULL);
    client = netsnmp_callback_open(server->local_port, NULL, NULL, NULL);
    client->version = SNMP_VERSION_2c;
    client->community = (u_char *) strdup("c");
    client->community_len = 1;
    client->timeout = 5000000;
    client->myvoid = (void *) check_nothing;
    client->flags |= SNMP_FLAGS_RESP_CALLBACK;

    snmp_varlist_add_variable(&var, name, OID_LENGTH(name), ASN_NULL, NULL, 0);
    OK(netsnmp_query_get(var, client) == SNMP_ERR_NOERROR, "the query is answered");
    OK(var->type == ASN_INTEGER && *var->val.integer == 7, "it has the value");
    snmp_free_varbind(var);
    snmp_shutdown("testing");

    PLAN(__test_counter);
    return 0;
}
#else
int
main(void)
{
    puts("1..0 # SKIP there are no internal queries");
    return 0;
}
#endif
