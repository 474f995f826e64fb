/*
 * The benchmark's load: reads a plan (see plan.h) from standard input, runs
 * each of its managers on a thread, and prints one line of JSON for each.
 * The run ends when all are done, after SECONDS, or on SIGTERM.
 */

#include "poller.h"

#include <err.h>
#include <pthread.h>
#include <stdlib.h>

static int
compare_waits(const void *left, const void *right)
{
    double          a = *(const double *) left, b = *(const double *) right;

    return (a > b) - (a < b);
}

/* The wait that at least SHARE of the requests did not exceed. */
static double
quantile(const struct client *client, double share)
{
    size_t          rank = (size_t) (share * (double) client->requests);

    if (client->requests == 0)
        return 0;
    return client->waits[rank < client->requests ? rank : client->requests - 1];
}

static void
report(struct poller *poller)
{
    struct client  *client = &poller->client;
    size_t          i;

    if (client->requests)
        qsort(client->waits, client->requests, sizeof(*client->waits),
              compare_waits);
    printf("{\"requests\": %zu, \"late\": %zu, \"lost\": %zu, "
           "\"values\": %zu, \"missing\": %zu, \"errors\": %zu, "
           "\"polls\": %zu, \"polls_in_time\": %zu, \"last_integer\": %ld, "
           "\"cut_off\": %s, \"started\": %.6f, \"ended\": %.6f, "
           "\"median\": %.6f, \"p999\": %.6f, \"worst\": %.6f, "
           "\"worst_oid\": \"",
           client->requests, client->late, client->lost,
           poller->values, poller->missing, poller->errors,
           poller->polls, poller->polls_in_time, poller->last_integer,
           poller->cut_off ? "true" : "false", poller->started, poller->ended,
           quantile(client, 0.5), quantile(client, 0.999), quantile(client, 1));
    for (i = 0; i < poller->slowest_name.len; i++)
        printf(".%lu", (unsigned long) poller->slowest_name.ids[i]);
    printf("\"}\n");
}

static void
start_library(void)
{
    setenv("MIBS", "", 1);
    setenv("MIBDIRS", "", 1);
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID,
                           NETSNMP_DS_LIB_DONT_READ_CONFIGS, 1);
    netsnmp_ds_set_boolean(NETSNMP_DS_LIBRARY_ID,
                           NETSNMP_DS_LIB_DONT_PERSIST_STATE, 1);
    init_snmp("manager");
}

int
main(int argc, char **argv)
{
    struct target   target = { 0 };
    struct script  *scripts;
    struct poller  *pollers;
    pthread_t      *threads;
    size_t          i, count;
    double          seconds = argc > 2 ? strtod(argv[2], NULL) : 0;

    if ((argc != 4 && argc != 5) || seconds <= 0)
        errx(EXIT_FAILURE,
             "usage: manager PEER SECONDS {COMMUNITY | USER PASSPHRASE} < PLAN");
    target.peer = argv[1];
    if (argc == 4) {
        target.community = argv[3];
    } else {
        target.user = argv[3];
        target.passphrase = argv[4];
    }

    start_library();
    scripts = plan_read(stdin, &count);
    pollers = calloc(count, sizeof(*pollers));
    threads = calloc(count, sizeof(*threads));
    if (!pollers || !threads)
        err(EXIT_FAILURE, "calloc");
    for (i = 0; i < count; i++)
        client_open(&pollers[i].client, &target, &scripts[i]);

    run_start(seconds);
    for (i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, poller_run, &pollers[i]))
            errx(EXIT_FAILURE, "cannot start manager %zu", i + 1);
    for (i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    for (i = 0; i < count; i++)
        report(&pollers[i]);
    free(threads);
    free(pollers);
    return EXIT_SUCCESS;
}
