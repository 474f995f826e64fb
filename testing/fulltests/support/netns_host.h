/*
 * For cnetns tests of what the agent reads of its host. They run in a mount
 * namespace of their own, in which /tmp is empty.
 */
#ifndef NETNS_HOST_H
#define NETNS_HOST_H

#include "netns_request.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

#define ABSENT LLONG_MIN
#define MAX_INTEGER32 2147483647LL
#define POWER(exponent) (1LL << (exponent))

#define HOST_MIB ".1.3.6.1.2.1.25"
#define STORAGE_UNITS HOST_MIB ".2.3.1.4"
#define STORAGE_SIZE HOST_MIB ".2.3.1.5"
#define STORAGE_USED HOST_MIB ".2.3.1.6"
#define PROCESSOR_LOAD HOST_MIB ".3.3.1.2"
#define UCD_MIB ".1.3.6.1.4.1.2021"
#define DISK UCD_MIB ".9.1"
#define MOUNT_MODULES "hw_fsys,hw_mem,hrh_filesys,hrh_storage,disk_hw,memory"
#define CPU_MODULES "cpu,cpu_linux,hr_device,hr_proc,vmstat"

/* What statfs() says of a mount. */
typedef struct fake_mount {
    const char     *path;
    int             error;
    long            unit, transfer_size;
    unsigned long long blocks, free;
} fake_mount;

static netsnmp_session *host_session;
static fake_mount fake_mounts[8];
static int      fake_mount_count;
static char     logged[4096];

NETSNMP_STATIC_INLINE void
require(int holds, const char *what)
{
    if (!holds) {
        printf("Bail out! %s: %s\n", what, strerror(errno));
        exit(1);
    }
}

#ifdef linux
#include <sys/vfs.h>
#include <linux/sched.h>

#define BIND_MOUNT 4096L

/* This takes the place of the C library's, for the shared libraries too. */
int
statfs(const char *file, struct statfs *buf)
{
    const fake_mount *at = fake_mounts;

    while (at->path && strcmp(at->path, file) != 0)
        at++;
    memset(buf, 0, sizeof(*buf));
    buf->f_frsize = at->path ? at->unit : 1024;
    buf->f_bsize = at->transfer_size ? at->transfer_size : buf->f_frsize;
    buf->f_blocks = at->blocks;
    buf->f_bfree = buf->f_bavail = at->free;
    errno = at->error;
    return at->error ? -1 : 0;
}
#endif

/* A bind mount if there is no type. */
NETSNMP_STATIC_INLINE void
mount_on(const char *path, const char *source, const char *type)
{
#ifdef linux
    require(syscall(SYS_mount, source, path, type, type ? 0L : BIND_MOUNT,
                    NULL) == 0, path);
#endif
}

NETSNMP_STATIC_INLINE void
enter_host(void)
{
    ip("link set lo up");
    apply();
#ifdef linux
    require(syscall(SYS_unshare, CLONE_NEWNS) == 0, "unshare");
#endif
    mount_on("/tmp", "none", "tmpfs");
}

NETSNMP_STATIC_INLINE void
write_file(const char *path, const char *text)
{
    FILE           *file = fopen(path, "w");

    require(file && fputs(text, file) >= 0 && fclose(file) == 0, path);
}

/* Has a file, such as one in /proc, read as the text. */
NETSNMP_STATIC_INLINE void
cover(const char *path, const char *text)
{
    static int      count;
    char            name[32];

    snprintf(name, sizeof(name), "/tmp/cover%d", count++);
    write_file(name, text);
    mount_on(path, name, NULL);
}

NETSNMP_STATIC_INLINE void
configure(const char *format, ...)
{
    char            line[256];
    va_list         arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);
    netsnmp_config_remember(line);
}

/* With a disk line, so the n'th has dskIndex n and hrStorageIndex 30 + n. */
NETSNMP_STATIC_INLINE void
add_mount(fake_mount figures, const char *type, const char *limit)
{
    require(mkdir(figures.path, 0700) == 0, figures.path);
    mount_on(figures.path, figures.path, type);
    fake_mounts[fake_mount_count++] = figures;
    configure("disk %s %s", figures.path, limit);
}

NETSNMP_STATIC_INLINE int
keep_line(int major, int minor, void *message, void *client)
{
    (void) major, (void) minor, (void) client;
    strlcat(logged, ((struct snmp_log_message *) message)->msg, sizeof(logged));
    return 0;
}

NETSNMP_STATIC_INLINE int
times_logged(const char *text)
{
    const char     *at;
    int             count = 0;

    for (at = logged; (at = strstr(at, text)) != NULL; at++)
        count++;
    return count;
}

NETSNMP_STATIC_INLINE void
serve(const char *modules)
{
    host_session = start_agent(modules);
    snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_LOGGING,
                           keep_line, NULL);
    snmp_enable_calllog();
    /* From 5.10 on, a handler takes only the priorities up to this one. */
    netsnmp_register_loghandler(NETSNMP_LOGHANDLER_CALLBACK, LOG_DEBUG)->pri_max = LOG_DEBUG;
}

/* The number that a GET or GETNEXT returns, or ABSENT. */
NETSNMP_STATIC_INLINE long long
ask(int command, const char *text)
{
    netsnmp_pdu    *pdu = snmp_pdu_create(command), *response = NULL;
    const netsnmp_variable_list *var;
    oid             name[MAX_OID_LEN];
    size_t          length = MAX_OID_LEN;
    long long       value = ABSENT;

    require(read_objid(text, name, &length), text);
    snmp_add_null_var(pdu, name, length);
    require(snmp_synch_response(host_session, pdu, &response) == STAT_SUCCESS &&
            !response->errstat, text);
    var = response->variables;
    if (var->type == ASN_INTEGER)
        value = *var->val.integer;
    else if (var->type == ASN_GAUGE || var->type == ASN_COUNTER)
        value = (long long) (u_long) *var->val.integer;
    snmp_free_pdu(response);
    return value;
}

#define GET(name) ask(SNMP_MSG_GET, name)
#define AFTER(name) ask(SNMP_MSG_GETNEXT, name)

/* Has the agent take its next sample of the processors from this text. */
NETSNMP_STATIC_INLINE void
sample_processors(const char *stat)
{
    cover("/proc/stat", stat);
    usleep(1100000);
    run_alarms();
}

NETSNMP_STATIC_INLINE int
leave_host(void)
{
    snmp_close(host_session);
    PLAN(__test_counter);
    return 0;
}

#endif /* NETNS_HOST_H */
