/* Builds netlink messages as the kernel would send them. */
#ifndef UNIT_MESSAGES_H
#define UNIT_MESSAGES_H

#include <arpa/inet.h>
#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>

#include "netlink-mirror/kernel/abi.h"
#include "netlink-mirror/kernel/parse.h"

/* The one message being built. */
extern struct nlmsghdr *message;

/* Each begins a message, and returns its fixed header. */
void           *begin_message(unsigned type, size_t header_size);
struct ifinfomsg *begin_link(unsigned type, int if_index, const char *name);
struct ifaddrmsg *begin_address(unsigned type, int family, int prefix_length,
                                int if_index);
struct ndmsg   *begin_neighbour(unsigned type, const char *address, int if_index,
                                int state);
struct rtmsg   *begin_route(unsigned type, const char *destination,
                            int prefix_length);

/* Adds an address of either family, given as text. */
void            put_address(unsigned type, const char *text);
/* Adds a hop inside RTA_MULTIPATH.  The gateway may be NULL. */
void            put_hop(int if_index, const char *gateway);

/*
 * The finished message, placed so that ASan catches a read past its end.  With
 * $CORPUS set it is also appended to that file, as a seed for the fuzzers.
 */
const struct nlmsghdr *sent(void);

/* What netsnmp_mirror_parse() makes of sent(), or NULL. */
const netsnmp_mirror_parsed *parsed(void);

void            assert_address(const uint8_t *bytes, const char *text);

#endif
