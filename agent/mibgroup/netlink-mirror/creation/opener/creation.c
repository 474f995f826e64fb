/*
 * Named namespaces, as "ip netns" has them: each is mounted on a file.  Ours are
 * mounted on a socket instead.  readdir() still tells that, and so the mark outlasts
 * the agent, but never the name.
 */
#include <net-snmp/net-snmp-config.h>

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <linux/sched.h>

#include "netlink-mirror/base/host_root.h"
#include "creation.h"

#define DIRECTORY NETSNMP_MIRROR_NETNS_DIRECTORY

typedef struct census {
    unsigned        ours;
    int             exists, is_ours;    /* the name at hand */
    char            path[sizeof(DIRECTORY) + NETSNMP_MIRROR_LONGEST_NEW_NAME + 1];
} census;

static int
take_census(const char *name, census *found)
{
    DIR            *directory;
    const struct dirent *entry;

    memset(found, 0, sizeof(*found));
    if (!netsnmp_mirror_is_fit_for_creation(name))
        return -EINVAL;
    /* A name that is mounted in a container does not reach the host. */
    if (*netsnmp_mirror_host_root)
        return -EROFS;
    snprintf(found->path, sizeof(found->path), DIRECTORY "/%s", name);
    directory = opendir(DIRECTORY);
    if (!directory)
        return errno == ENOENT ? 0 : -errno;
    while ((entry = readdir(directory)) != NULL) {
        found->ours += entry->d_type == DT_SOCK;
        if (strcmp(entry->d_name, name) == 0) {
            found->exists = 1;
            found->is_ours = entry->d_type == DT_SOCK;
        }
    }
    closedir(directory);
    return 0;
}

/* So that a later unmount reaches the mount namespaces that have copied it. */
static int
share_directory(void)
{
    if (mount("", DIRECTORY, "none", MS_SHARED | MS_REC, NULL) == 0)
        return 0;
    if (errno != EINVAL || mount(DIRECTORY, DIRECTORY, "none", MS_BIND | MS_REC, NULL) < 0)
        return -1;
    return mount("", DIRECTORY, "none", MS_SHARED | MS_REC, NULL);
}

static int
create(const char *name, unsigned most, unsigned flags)
{
    census          found;
    int             rc = take_census(name, &found);

    if (rc < 0 || found.exists)
        return rc < 0 ? rc : -EEXIST;
    if (found.ours >= most)
        return -EMLINK;
    if (flags & NETSNMP_MIRROR_ONLY_CHECK)
        return 0;
    if (share_directory() < 0 || mknod(found.path, S_IFSOCK, 0) < 0)
        return -errno;
    /* Another opener may have made one meanwhile. */
    rc = take_census(name, &found);
    if (rc == 0 && found.ours > most)
        rc = -EMLINK;
    if (rc == 0 && (syscall(SYS_unshare, CLONE_NEWNET) < 0 ||
                    mount("/proc/self/ns/net", found.path, "none", MS_BIND, NULL) < 0))
        rc = -errno;
    if (rc < 0)
        unlink(found.path);
    return rc;
}

static int
destroy(const char *name, unsigned flags)
{
    census          found;
    int             rc = take_census(name, &found);

    if (rc < 0 || !found.exists)
        return rc;
    if (!found.is_ours)
        return -EEXIST;
    if (flags & NETSNMP_MIRROR_ONLY_CHECK)
        return 0;
    umount2(found.path, MNT_DETACH);
    return unlink(found.path) < 0 ? -errno : 0;
}

int
netsnmp_mirror_change_namespace(const netsnmp_mirror_opener_request *request, unsigned most)
{
    return request->operation == NETSNMP_MIRROR_CREATE_NAMESPACE ?
        create(request->where.name, most, request->argument) :
        destroy(request->where.name, request->argument);
}
