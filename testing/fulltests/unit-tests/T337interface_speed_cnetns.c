/* HEADER The speed of an interface line does not wrap */

#include "../support/netns_host.h"

int
main(void)
{
    static const oid if_table[] = { 1, 3, 6, 1, 2, 1, 2, 2 };

    enter_host();
    configure("interface lo 24 4294967296000000");
    serve(IF_TABLE ",ifXTable");
    /* The first load comes before the configuration. */
    netsnmp_cache_find_by_oid(if_table, OID_LENGTH(if_table))->expired = 1;

    OK(GET(".1.3.6.1.2.1.31.1.1.1.15.1") == POWER(32) - 1, "ifHighSpeed");
    return leave_host();
}
