/* HEADER A cnetns test has a network of its own, and counts calls */

#include "../support/netns_test.h"

int
main(void)
{
    ip("link add left index 10 type veth peer name right index 11");
    apply();
    start_loaders(IF_TABLE);
    OK(socket_calls == 0 && ioctl_calls == 0, "counting starts afresh");

    OK(netsnmp_access_interface_index_find("left") == 10,
       "a loader finds the link that the test made");
    OK(socket_calls > 0 && ioctl_calls > 0, "its calls are counted");
    OK(netsnmp_access_interface_name_find(1) &&
       !netsnmp_access_interface_name_find(2), "no link of the host is seen");

    PLAN(__test_counter);
    return 0;
}
