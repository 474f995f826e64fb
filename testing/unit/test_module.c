/* The entry point, which a process starts only once. */

#include "instance.h"

#include "netlink-mirror/module.h"

#include "agent_global_vars.h"

static void
terminate(void)
{
    netsnmp_running = 0;
}

/* The dump's job has then finished, but has not been collected. */
static void
a_signal_during_the_first_dump_frees_everything(void **state)
{
    (void) state;
    netsnmp_register_loghandler(NETSNMP_LOGHANDLER_NONE, LOG_DEBUG);
    netsnmp_ds_set_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_APPTYPE, "unit");
    netsnmp_mirror_setup();
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_HAVE_READ_PREMIB_CONFIG, 1);
    kernel.during_dump = terminate;
    assert_false(netsnmp_mirror_active());
    assert_int_equal(kernel.dumps, 1);
    assert_int_equal(kernel.open_sockets, 0);
}

int
main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_case(a_signal_during_the_first_dump_frees_everything),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
