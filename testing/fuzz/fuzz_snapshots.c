/*
 * The readers of snapshots, whole.  The input stands for every answer of the
 * kernel and every file under /proc; its first byte chooses the reader.
 */

#include <errno.h>
#include <stdio.h>

#include "netlink-mirror/conntrack/read/conntrack.h"
#include "netlink-mirror/contexts/read/ip_statistics.h"
#include "netlink-mirror/pressure/read/figures.h"
#include "netlink-mirror/queues/read/qdiscs.h"
#include "netlink-mirror/host/sockets/read/socket_list.h"
#include "netlink-mirror/bridges/read/switch_state.h"
#include "netlink-mirror/contexts/read/veth_peers.h"
#include "netlink-mirror/kernel/proc.h"
#include "netlink-mirror/kernel/socket.h"

#include "fuzz.h"

/* As snapshot_seeds.py numbers them. */
enum {
    SWITCH_STATE, QDISCS, VETHS, SOCKETS, SOCKETS_IN_PROC, CONNTRACK, IP_STATISTICS, BACKLOGS,
    NEIGHBOUR_LIMITS, OPEN_FILES, STALLS, READERS
};

static struct {
    const uint8_t  *data;
    size_t          size;
    int             reader;
} input;

static struct {
    netsnmp_mirror_message_fn *take;
    void           *context;
    int             rc;
} query;

static void
pass_on(const struct nlmsghdr *message)
{
    if (query.rc == 0)
        query.rc = query.take(message, query.context);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
__typeof__(netsnmp_mirror_socket_query) __wrap_netsnmp_mirror_socket_query;
__typeof__(netsnmp_mirror_read_lines) __wrap_netsnmp_mirror_read_lines;

int
__wrap_netsnmp_mirror_socket_query(netsnmp_mirror_socket *sock, netsnmp_mirror_request *request,
                                   netsnmp_mirror_message_fn *take, void *context)
{
    (void) sock, (void) request;
    query.take = take;
    query.context = context;
    query.rc = input.reader == SOCKETS_IN_PROC ? -ENOENT : 0;
    each_message(input.data, input.size, pass_on);
    return query.rc;
}

/* Each line has a block of its own, so that ASan sees a read past its end. */
int
__wrap_netsnmp_mirror_read_lines(const char *path, netsnmp_mirror_line_fn *take, void *context)
{
    const char     *text = (const char *) input.data, *end = text + input.size;
    int             rc = 0;

    (void) path;
    while (rc == 0 && text < end) {
        const char     *newline = memchr(text, '\n', end - text);
        const char     *next = newline ? newline + 1 : end;
        char           *line = strndup(text, next - text);

        assert(line);
        rc = take(line, context);
        free(line);
        text = next;
    }
    return rc;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* The rest asserts what the tables rely on. */

static void
check_vlans(const void *contents)
{
    const netsnmp_mirror_switch_state *state = contents;
    const netsnmp_mirror_vlan_range *range;
    netsnmp_btree_cursor cursor;

    for (range = netsnmp_btree_seek(state->vlan_ranges, NULL, &cursor); range;
         range = netsnmp_btree_next(&cursor)) {
        uint32_t        last = netsnmp_mirror_get32(range->last);

        assert(range->first >= 1 && range->first <= last && last <= NETSNMP_MIRROR_MAX_VLAN);
    }
}

static void
check_qdiscs(const void *tree)
{
    const netsnmp_mirror_qdisc *qdisc;
    netsnmp_btree_cursor cursor;

    for (qdisc = netsnmp_btree_seek(tree, NULL, &cursor); qdisc;
         qdisc = netsnmp_btree_next(&cursor))
        assert(memchr(qdisc->kind, '\0', sizeof(qdisc->kind)));
}

static void
check_sorted(const netsnmp_mirror_array *array, size_t size)
{
    const char     *records = array->records;
    size_t          i;

    for (i = 1; i < array->count; i++)
        assert(netsnmp_mirror_by_number(records + (i - 1) * size, records + i * size) <= 0);
}

static void
check_veths(const void *peers)
{
    check_sorted(peers, sizeof(netsnmp_mirror_veth_peer));
}

static void
check_figures(const void *rows)
{
    check_sorted(rows, sizeof(netsnmp_mirror_figures));
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static netsnmp_mirror_veth_reader veths;
    static const struct {
        const netsnmp_mirror_reader *reader;
        void            (*check)(const void *contents);
    } targets[READERS] = {
        [SWITCH_STATE] = { &netsnmp_mirror_switch_reader, check_vlans },
        [QDISCS] = { &netsnmp_mirror_qdiscs, check_qdiscs },
        [VETHS] = { &veths.reader, check_veths },
        [SOCKETS] = { &netsnmp_mirror_udp_sockets, NULL },
        [SOCKETS_IN_PROC] = { &netsnmp_mirror_tcp_sockets, NULL },
        [CONNTRACK] = { &netsnmp_mirror_conntrack_reader, NULL },
        [IP_STATISTICS] = { &netsnmp_mirror_ip_statistics_reader, NULL },
        [BACKLOGS] = { &netsnmp_mirror_backlog_reader, check_figures },
        [NEIGHBOUR_LIMITS] = { &netsnmp_mirror_neighbour_limit_reader, check_figures },
        [OPEN_FILES] = { &netsnmp_mirror_open_file_reader, check_figures },
        [STALLS] = { &netsnmp_mirror_stall_reader, check_figures }
    };
    const netsnmp_mirror_reader *reader;
    void           *contents = NULL;
    int             rc;

    if (!size)
        return 0;
    input.reader = data[0] % READERS;
    input.data = data + 1;
    input.size = size - 1;
    netsnmp_mirror_veth_reader_open(&veths, NULL, 0);
    reader = targets[input.reader].reader;
    rc = reader->read(reader, &contents);
    assert(rc == 0 || rc == -EBADMSG);
    if (rc == 0 && targets[input.reader].check)
        targets[input.reader].check(contents);
    reader->free(contents);
    return 0;
}
