/* HEADER The mirror runs a job on a worker, and ends it on the main thread */

#include "../support/mirror_test.h"

#ifdef MIRROR_IS_BUILT
#include "netlink-mirror/base/loop.h"

static pthread_t ran_on, ended_on;

static void
run(void *unused)
{
    (void) unused;
    ran_on = pthread_self();
}

static void
end(void *unused)
{
    (void) unused;
    ended_on = pthread_self();
}

static void
test(void)
{
    static netsnmp_mirror_loop loop;
    netsnmp_mirror_job job = NETSNMP_MIRROR_JOB(run, end, NULL);
    uint64_t        until = netsnmp_mirror_now() + NETSNMP_MIRROR_SECONDS(30);

    OK(netsnmp_mirror_loop_open(&loop) == 0, "the loop opens");
    netsnmp_mirror_workers_allow(loop.workers);
    netsnmp_mirror_workers_submit(loop.workers, &job);
    while (job.pending && netsnmp_mirror_now() < until)
        netsnmp_mirror_loop_run(&loop, until);
    OK(!job.pending && !pthread_equal(ran_on, pthread_self()), "the job ran on another thread");
    OK(pthread_equal(ended_on, pthread_self()), "and ended on this one");
    OK(netsnmp_mirror_loop_close(&loop), "the threads end");
}
#endif
