/* MTA-MIB: stock's answers, with each of sendmail's queue directories counted as an errand. */
#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <sys/stat.h>

#include "netlink-mirror/kernel/proc.h"
#include "netlink-mirror/module.h"
#include "netlink-mirror/request/errand.h"
#include "hooks.h"

#ifdef USING_NETLINK_MIRROR_HOST_MAIL_FEATURE_MODULE
enum { COLUMN_MESSAGES = 2, COLUMN_VOLUME = 5, COLUMN_GROUP_MESSAGES = 4, COLUMN_GROUP_VOLUME = 7 };

typedef struct queue {
    char            path[512];
    int             group, messages, kilobytes;
} queue;

/* Like stock's groups, they only grow. */
static queue   *queues;
static unsigned queue_count;
static const long *cache_seconds;

void
netsnmp_mirror_add_mail_queue(int group, const char *path, const long *seconds)
{
    queue          *grown = realloc(queues, (queue_count + 1) * sizeof(*queues));

    if (!grown)
        return;
    queues = grown;
    queues[queue_count] = (queue) { .group = group };
    strlcpy(queues[queue_count++].path, path, sizeof(queues->path));
    cache_seconds = seconds;
}

static void
copy_queue(void *record, unsigned n)
{
    *(queue *) record = queues[n];
}

/* A message is a file qf* with its headers, and a file df* with its body. */
static int
count_file(const char *name, int directory, void *record)
{
    queue          *self = record;
    struct stat     status;

    self->messages += strncmp(name, "qf", 2) == 0;
    if (strncmp(name, "df", 2) == 0 && fstatat(directory, name, &status, 0) == 0)
        self->kilobytes += (int) ((status.st_size + 999) / 1000);
    return 0;
}

static void
count_queue(void *record)
{
    queue          *self = record;

    self->messages = self->kilobytes = 0;
    netsnmp_mirror_list_directory(netsnmp_mirror_open_file(self->path), count_file, self);
}

static const netsnmp_mirror_errand_type errand =
    { sizeof(queue), copy_queue, count_queue, NETSNMP_MIRROR_SECONDS(30) };

int
netsnmp_mirror_count_mail(int group, int *messages, int *kilobytes)
{
    const queue    *answer;
    unsigned        n;

    if (!netsnmp_mirror_active())
        return 0;
    *messages = *kilobytes = 0;
    for (n = 0; n < queue_count; n++) {
        answer = netsnmp_mirror_errand_answer(netsnmp_mirror_instance(), &errand, n);
        if (answer && answer->group == group) {
            *messages += answer->messages;
            *kilobytes += answer->kilobytes;
        }
    }
    return 1;
}

/* A sum that lacks a part would be wrong. */
static void
await_queues(netsnmp_mirror_query *query, const netsnmp_variable_list *var, int exact)
{
    unsigned        n, answered = 0;

    (void) var, (void) exact;
    for (n = 0; n < queue_count; n++)
        answered += netsnmp_mirror_await_errand(query, &errand, n,
                                                NETSNMP_MIRROR_SECONDS(*cache_seconds));
    query->failed |= answered < queue_count && !query->wait_until;
}

static const netsnmp_mirror_table tables[] = {
    { .name = "mibII/mta_sendmail", NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 28, 1, 1),
      .columns = NETSNMP_MIRROR_COLUMN(COLUMN_MESSAGES) | NETSNMP_MIRROR_COLUMN(COLUMN_VOLUME) },
    { .name = "mibII/mta_sendmail", NETSNMP_MIRROR_ENTRY(SNMP_OID_MIB2, 28, 2, 1),
      .columns = NETSNMP_MIRROR_COLUMN(COLUMN_GROUP_MESSAGES) |
        NETSNMP_MIRROR_COLUMN(COLUMN_GROUP_VOLUME) }
};
static const netsnmp_mirror_stock_module module = { .prepare = await_queues };
static const netsnmp_mirror_fronted fronted[] =
    { { &tables[0], &module }, { &tables[1], &module }, { NULL, NULL } };

const netsnmp_mirror_feature netsnmp_mirror_mail_feature = { .fronted = fronted };
#endif
