/*
 * Adds and deletes routes in bulk.  `ip -batch` spends several times the
 * kernel's CPU on each, which is too slow for a million routes and would
 * crowd out the agent during churn.
 *
 *   routegen fill  FIRST COUNT GATEWAY
 *   routegen churn FIRST COUNT GATEWAY RATE
 *
 * The routes are consecutive /24 or /64 networks from the address FIRST.
 * "churn" deletes and restores them, scattered over the table, at RATE changes
 * a second until SIGTERM, and then prints how many changes it made.
 */

#include <arpa/inet.h>
#include <err.h>
#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BATCH 100               /* messages in one send */
#define MESSAGE_SIZE 128
#define STRIDE 104729           /* a prime: scatters the churn */
#define TICKS_A_SECOND 200

union address {
    uint32_t        words[4];
    struct in6_addr v6;
};

struct generator {
    struct mnl_socket *socket;
    int             family;
    union address   first, gateway;
    unsigned long   count;
    union {
        struct nlmsghdr alignment;
        char            bytes[BATCH * MESSAGE_SIZE];
    } batch;
    size_t          batch_size;
};

static volatile sig_atomic_t stopped;

static void
stop(int signal_number)
{
    stopped = signal_number;
}

/* Nothing asks for an acknowledgement, so any reply is a refusal. */
static void
flush(struct generator *gen)
{
    if (gen->batch_size &&
        mnl_socket_sendto(gen->socket, gen->batch.bytes, gen->batch_size) < 0)
        err(EXIT_FAILURE, "netlink send");
    gen->batch_size = 0;
    if (recv(mnl_socket_get_fd(gen->socket), gen->batch.bytes,
             sizeof(gen->batch), MSG_DONTWAIT) > 0) {
        const struct nlmsgerr *reply =
            mnl_nlmsg_get_payload(&gen->batch.alignment);

        errx(EXIT_FAILURE, "the kernel refused a route: %s",
             strerror(-reply->error));
    }
}

static void
queue_route(struct generator *gen, uint16_t type, unsigned long number)
{
    struct nlmsghdr *message =
        mnl_nlmsg_put_header(gen->batch.bytes + gen->batch_size);
    struct rtmsg   *route = mnl_nlmsg_put_extra_header(message, sizeof(*route));
    union address   network = gen->first;
    int             is_v4 = gen->family == AF_INET;
    size_t          size = is_v4 ? sizeof(struct in_addr) : sizeof(network.v6);

    if (is_v4)
        network.words[0] = htonl(ntohl(network.words[0]) + (number << 8));
    else
        network.words[1] = htonl(ntohl(network.words[1]) + number);
    message->nlmsg_type = type;
    message->nlmsg_flags = NLM_F_REQUEST;
    if (type == RTM_NEWROUTE)
        message->nlmsg_flags |= NLM_F_CREATE | NLM_F_EXCL;
    route->rtm_family = gen->family;
    route->rtm_dst_len = is_v4 ? 24 : 64;
    route->rtm_table = RT_TABLE_MAIN;
    route->rtm_protocol = RTPROT_BGP;
    route->rtm_type = RTN_UNICAST;
    mnl_attr_put(message, RTA_DST, size, &network);
    mnl_attr_put(message, RTA_GATEWAY, size, &gen->gateway);
    gen->batch_size += message->nlmsg_len;
    if (gen->batch_size + MESSAGE_SIZE > sizeof(gen->batch))
        flush(gen);
}

static void
fill(struct generator *gen)
{
    unsigned long   number;

    for (number = 0; number < gen->count; number++)
        queue_route(gen, RTM_NEWROUTE, number);
    flush(gen);
}

static void
queue_scattered(struct generator *gen, uint16_t type, uint64_t from,
                uint64_t to)
{
    for (; from < to; from++)
        queue_route(gen, type, from * STRIDE % gen->count);
    flush(gen);
}

/* Each tick restores what the one before deleted, and deletes as many more. */
static void
churn(struct generator *gen, unsigned long rate)
{
    uint64_t        restored = 0, deleted = 0, tick = 0;
    struct timespec due;

    if (signal(SIGTERM, stop) == SIG_ERR)
        err(EXIT_FAILURE, "signal");
    clock_gettime(CLOCK_MONOTONIC, &due);
    while (!stopped) {
        queue_scattered(gen, RTM_NEWROUTE, restored, deleted);
        restored = deleted;
        deleted = ++tick * rate / TICKS_A_SECOND / 2;
        queue_scattered(gen, RTM_DELROUTE, restored, deleted);
        due.tv_nsec += 1000000000 / TICKS_A_SECOND;
        due.tv_sec += due.tv_nsec / 1000000000;
        due.tv_nsec %= 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    }
    queue_scattered(gen, RTM_NEWROUTE, restored, deleted);
    printf("%llu\n", 2 * (unsigned long long) deleted);
}

static unsigned long
parse_count(const char *text)
{
    char           *end;
    long            value = strtol(text, &end, 10);

    if (value <= 0 || *end)
        errx(EXIT_FAILURE, "%s is not a positive number", text);
    return value;
}

int
main(int argc, char **argv)
{
    static struct generator gen;
    int             is_fill = argc == 5 && strcmp(argv[1], "fill") == 0;
    int             is_churn = argc == 6 && strcmp(argv[1], "churn") == 0;

    if (!is_fill && !is_churn)
        errx(EXIT_FAILURE,
             "usage: routegen {fill | churn} FIRST COUNT GATEWAY [RATE]");
    gen.family = strchr(argv[2], ':') ? AF_INET6 : AF_INET;
    gen.count = parse_count(argv[3]);
    if (inet_pton(gen.family, argv[2], &gen.first) != 1 ||
        inet_pton(gen.family, argv[4], &gen.gateway) != 1)
        errx(EXIT_FAILURE, "%s and %s are not addresses of one family",
             argv[2], argv[4]);
    gen.socket = mnl_socket_open(NETLINK_ROUTE);
    if (!gen.socket)
        err(EXIT_FAILURE, "netlink socket");
    if (is_fill)
        fill(&gen);
    else
        churn(&gen, parse_count(argv[5]));
    mnl_socket_close(gen.socket);
    return EXIT_SUCCESS;
}
