/* HEADER An address follows its prefix length */

#include "../support/netns_test.h"

int
main(void)
{
    netsnmp_container *before, *after;
    netsnmp_ipaddress_entry *known;

    /* lo stays down, so this is the only address. */
    ip("link add name a type veth peer name b");
    ip("address add 192.0.2.1/24 dev a");
    apply();
    start_loaders("");
    before = netsnmp_access_ipaddress_container_load(NULL, 0);
    known = CONTAINER_FIRST(before);
    OK(known->ia_prefix_len == 24, "the length is loaded");

    ip("address del 192.0.2.1/24 dev a");
    ip("address add 192.0.2.1/25 dev a");
    apply();
    after = netsnmp_access_ipaddress_container_load(NULL, 0);
    OK(netsnmp_access_ipaddress_entry_update(known, CONTAINER_FIRST(after)) > 0,
       "a new length counts as a change");
    OK(known->ia_prefix_len == 25, "and is taken over");

    netsnmp_access_ipaddress_container_free(before, 0);
    netsnmp_access_ipaddress_container_free(after, 0);
    PLAN(__test_counter);
    return 0;
}
