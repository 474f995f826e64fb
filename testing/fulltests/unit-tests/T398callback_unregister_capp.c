/* HEADER A callback that unregisters itself */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#define MAJOR SNMP_CALLBACK_APPLICATION
#define MINOR 0

static int      leaving_calls, staying_calls;

static int
stay(int major, int minor, void *server, void *client)
{
    (void) major, (void) minor, (void) server, (void) client;
    staying_calls++;
    return 0;
}

static int
leave(int major, int minor, void *server, void *client)
{
    const struct snmp_gen_callback *running = snmp_callback_list(major, minor);

    (void) server, (void) client;
    leaving_calls++;
    snmp_unregister_callback(major, minor, leave, NULL, 1);
    OK(snmp_callback_list(major, minor) == running, "its entry outlasts the call");
    return 0;
}

int
main(void)
{
    snmp_register_callback(MAJOR, MINOR, leave, NULL);
    snmp_register_callback(MAJOR, MINOR, stay, NULL);
    snmp_call_callbacks(MAJOR, MINOR, NULL);
    OKF(leaving_calls == 1 && staying_calls == 1,
        ("both are called: %d and %d times", leaving_calls, staying_calls));

    snmp_call_callbacks(MAJOR, MINOR, NULL);
    OKF(leaving_calls == 1 && staying_calls == 2,
        ("then only the second: %d and %d times", leaving_calls, staying_calls));

    clear_callback();
    PLAN(__test_counter);
    return 0;
}
