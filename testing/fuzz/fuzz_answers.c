/* The parsers of the kernel's answers to queries made on demand. */

#include "netlink-mirror/kernel/ether_errors.h"
#include "netlink-mirror/kernel/lifetimes.h"
#include "netlink-mirror/kernel/proxies.h"

#include "fuzz.h"

static void
sample(const struct nlmsghdr *message, const netsnmp_mirror_source *source,
       netsnmp_mirror_message_fn *parse)
{
    netsnmp_mirror_samples *samples = netsnmp_mirror_samples_new(source);

    assert(parse(message, samples) == 0);
    netsnmp_mirror_samples_free(samples);
}

static void
list(const struct nlmsghdr *message, size_t record_size, size_t key_size,
     netsnmp_mirror_message_fn *parse)
{
    netsnmp_btree  *records = netsnmp_btree_create(record_size, key_size);

    assert(parse(message, records) == 0);
    netsnmp_btree_free(records);
}

static void
take(const struct nlmsghdr *message)
{
    sample(message, &netsnmp_mirror_netlink_counters, netsnmp_mirror_take_counters);
    sample(message, &netsnmp_mirror_netlink_errors, netsnmp_mirror_take_errors);
    sample(message, &netsnmp_mirror_link_modes, netsnmp_mirror_take_link_mode);
    list(message, sizeof(netsnmp_mirror_neighbour),
         offsetof(netsnmp_mirror_neighbour, flags), netsnmp_mirror_take_proxy);
    list(message, sizeof(netsnmp_mirror_lifetime),
         offsetof(netsnmp_mirror_lifetime, expires), netsnmp_mirror_take_lifetime);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    each_message(data, size, take);
    return 0;
}
