#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "messages.h"
#include "support.h"

#define ROOM 65536

static uint32_t building[ROOM / 4], finished[ROOM / 4];

struct nlmsghdr *message;

static int
family_of(const char *text)
{
    return strchr(text, ':') ? AF_INET6 : AF_INET;
}

static size_t
to_bytes(const char *text, uint8_t *bytes)
{
    assert_int_equal(inet_pton(family_of(text), text, bytes), 1);
    return family_of(text) == AF_INET ? 4 : 16;
}

void *
begin_message(unsigned type, size_t header_size)
{
    message = mnl_nlmsg_put_header(building);
    message->nlmsg_type = type;
    return mnl_nlmsg_put_extra_header(message, header_size);
}

struct ifinfomsg *
begin_link(unsigned type, int if_index, const char *name)
{
    struct ifinfomsg *header = begin_message(type, sizeof(*header));

    header->ifi_index = if_index;
    mnl_attr_put_strz(message, IFLA_IFNAME, name);
    mnl_attr_put_u32(message, IFLA_MTU, 1500);
    return header;
}

struct ifaddrmsg *
begin_address(unsigned type, int family, int prefix_length, int if_index)
{
    struct ifaddrmsg *header = begin_message(type, sizeof(*header));

    header->ifa_family = family;
    header->ifa_prefixlen = prefix_length;
    header->ifa_index = if_index;
    return header;
}

struct ndmsg *
begin_neighbour(unsigned type, const char *address, int if_index, int state)
{
    struct ndmsg   *header = begin_message(type, sizeof(*header));

    header->ndm_family = family_of(address);
    header->ndm_ifindex = if_index;
    header->ndm_state = state;
    put_address(NDA_DST, address);
    return header;
}

struct rtmsg *
begin_route(unsigned type, const char *destination, int prefix_length)
{
    struct rtmsg   *header = begin_message(type, sizeof(*header));

    header->rtm_family = family_of(destination);
    header->rtm_dst_len = prefix_length;
    header->rtm_table = RT_TABLE_MAIN;
    header->rtm_type = RTN_UNICAST;
    if (prefix_length)
        put_address(RTA_DST, destination);
    return header;
}

void
put_address(unsigned type, const char *text)
{
    uint8_t         bytes[16];

    mnl_attr_put(message, type, to_bytes(text, bytes), bytes);
}

void
put_hop(int if_index, const char *gateway)
{
    struct rtnexthop *hop = mnl_nlmsg_put_extra_header(message, sizeof(*hop));

    hop->rtnh_ifindex = if_index;
    if (gateway)
        put_address(RTA_GATEWAY, gateway);
    hop->rtnh_len = (char *) mnl_nlmsg_get_payload_tail(message) - (char *) hop;
}

const struct nlmsghdr *
sent(void)
{
    size_t          size = MNL_ALIGN(message->nlmsg_len);
    const char     *path = getenv("CORPUS");
    FILE           *corpus = path && size < 1024 ? fopen(path, "a") : NULL;

    if (corpus) {
        fwrite(message, size, 1, corpus);
        fclose(corpus);
    }
    return memcpy((char *) finished + ROOM - size, message, size);
}

const netsnmp_mirror_parsed *
parsed(void)
{
    static netsnmp_mirror_parsed result;

    /* The parser may rely on nothing that was here before. */
    memset(&result, 0xa5, 1024);
    return netsnmp_mirror_parse(sent(), &result, 0) ? &result : NULL;
}

void
assert_address(const uint8_t *bytes, const char *text)
{
    uint8_t         expected[16];
    size_t          size = to_bytes(text, expected);

    assert_memory_equal(bytes, expected, size);
}
