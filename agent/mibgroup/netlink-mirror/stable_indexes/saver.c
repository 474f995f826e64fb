#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>

#include <sys/eventfd.h>

#include "saver.h"

/* Between two writes, so that churn does not keep the disk busy. */
#define WRITE_PAUSE NETSNMP_MIRROR_MS(50)
#define RETRY_PAUSE NETSNMP_MIRROR_SECONDS(2)
/* Each retry writes the whole file, which may take a thousandth of a core. */
#define RETRY_PAUSE_PER_LINE (NETSNMP_MIRROR_MS(1) / 2)
/* At the exit, for a write that is under way. */
#define STOP_WAIT_SECONDS 1

typedef netsnmp_mirror_ledger_saver saver;

/* The number of entries if the file lacks a change to any, else 0. */
static size_t
size_if_changed(saver *self)
{
    netsnmp_mirror_ledger *ledger = self->ledger;
    size_t          size;

    pthread_mutex_lock(&ledger->lock);
    size = ledger->all_changed || netsnmp_btree_size(ledger->changed) ?
        netsnmp_btree_size(ledger->by_number) : 0;
    pthread_mutex_unlock(&ledger->lock);
    return size;
}

static void
write_file(void *context)
{
    saver          *self = context;

    pthread_mutex_lock(&self->writing);
    self->rc = netsnmp_mirror_ledger_file_write(&self->file, self->ledger);
    pthread_mutex_unlock(&self->writing);
}

static void
report(saver *self, int error)
{
    if (error && error != self->error)
        snmp_log(LOG_ERR, "netlink mirror: cannot write %s: %s; new indexes are not saved until "
                 "it can be\n", self->file.path, strerror(error));
    else if (!error && self->error)
        snmp_log(LOG_NOTICE, "netlink mirror: %s is up to date again\n", self->file.path);
    self->error = error;
}

static void
write_if_due(void *context)
{
    saver          *self = context;
    uint64_t        now = netsnmp_mirror_now();
    eventfd_t       count;

    eventfd_read(self->changes.fd, &count);
    /* Without the watch, looking now and then will do. */
    if (netsnmp_mirror_loop_watch(self->netns->loop, &self->changes, 1) < 0)
        netsnmp_mirror_timer_set(self->netns->loop, &self->timer, RETRY_PAUSE);
    if (self->job.pending || !size_if_changed(self))
        return;
    if (now < self->not_before) {
        netsnmp_mirror_timer_set(self->netns->loop, &self->timer, self->not_before - now);
        return;
    }
    self->has_started = 1;
    netsnmp_mirror_submit(self->netns, &self->job);
}

static void
written(void *context)
{
    saver          *self = context;

    report(self, -self->rc);
    self->not_before = netsnmp_mirror_now() +
        (self->error ? RETRY_PAUSE + RETRY_PAUSE_PER_LINE * size_if_changed(self) : WRITE_PAUSE);
    write_if_due(self);
}

static int
is_set(int setting)
{
    return netsnmp_ds_get_boolean(NETSNMP_DS_LIBRARY_ID, setting);
}

void
netsnmp_mirror_ledger_saver_open(saver *self, netsnmp_mirror_netns *netns,
                                 netsnmp_mirror_ledger *ledger)
{
    const char     *program = netsnmp_ds_get_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_APPTYPE);
    int             rc;

    *self = (saver) {
        .netns = netns, .ledger = ledger, .writing = PTHREAD_MUTEX_INITIALIZER,
        .changes = { .readable = write_if_due, .context = self, .fd = ledger->change_fd },
        .timer = NETSNMP_MIRROR_TIMER(write_if_due, self),
        .job = NETSNMP_MIRROR_JOB(write_file, written, self)
    };
    self->job.may_hang = 1;
    rc = netsnmp_mirror_ledger_file_open(&self->file, get_persistent_directory(), program);
    if (rc == 0 && !is_set(NETSNMP_DS_LIB_DISABLE_PERSISTENT_LOAD))
        rc = netsnmp_mirror_ledger_file_read(&self->file, ledger);
    self->may_write = rc == 0;
    if (rc < 0)
        snmp_log(LOG_ERR, "netlink mirror: cannot read %s: %s; it is left as it is, and indexes "
                 "last only until the agent stops\n", self->file.path,
                 rc == -NETSNMP_MIRROR_UNKNOWN_FORMAT ?
                 "its first line names no format that this release knows" : strerror(-rc));
    if (self->file.bad_lines)
        snmp_log(LOG_WARNING, "netlink mirror: %s: line %zu is damaged and is ignored (%zu such "
                 "in all)\n", self->file.path, self->file.first_bad_line, self->file.bad_lines);
}

void
netsnmp_mirror_ledger_saver_start(saver *self)
{
    if (is_set(NETSNMP_DS_LIB_DONT_PERSIST_STATE) || is_set(NETSNMP_DS_LIB_DISABLE_PERSISTENT_SAVE))
        self->may_write = 0;
    if (self->may_write)
        netsnmp_mirror_timer_set(self->netns->loop, &self->timer, 0);
}

void
netsnmp_mirror_ledger_saver_stop(saver *self)
{
    struct timespec until;

    if (!self->has_started)
        return;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += STOP_WAIT_SECONDS;
    if (pthread_mutex_timedlock(&self->writing, &until) != 0) {
        report(self, ETIMEDOUT);
        return;
    }
    report(self, -netsnmp_mirror_ledger_file_write(&self->file, self->ledger));
    pthread_mutex_unlock(&self->writing);
}

enum netsnmp_mirror_saving
netsnmp_mirror_ledger_saver_state(saver *self)
{
    if (!self->may_write || self->error)
        return NETSNMP_MIRROR_UNSAVED;
    return self->job.pending || size_if_changed(self) ? NETSNMP_MIRROR_SAVING :
        NETSNMP_MIRROR_SAVED;
}
