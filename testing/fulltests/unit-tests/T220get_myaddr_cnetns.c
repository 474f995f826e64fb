/* HEADER get_myaddr() on a host with many addresses */

#include "../support/netns_test.h"

#include <arpa/inet.h>

#define ADDRESSES 1000

int
main(void)
{
    int             i;

    ip("link add name a up type veth peer name b");
    ip("link set dev b up");
    for (i = 0; i < ADDRESSES; i++)
        ip("address add 10.1.%d.%d/32 dev a", i / 250, 1 + i % 250);
    apply();
    start_loaders("");

    /* The link is not running until the kernel has seen its carrier. */
    for (i = 0; i < 100 && get_myaddr() == 0; i++)
        usleep(100000);

    ioctl_calls = 0;
    OK(get_myaddr() == inet_addr("10.1.0.1"), "the first address is chosen");
    OKF(ioctl_calls <= 5, ("with %d ioctls", ioctl_calls));

    PLAN(__test_counter);
    return 0;
}
