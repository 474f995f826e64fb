#include <net-snmp/net-snmp-config.h>

#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <linux/capability.h>

#include "netlink-mirror/netns/helper.h"
#include "read/statfs.h"
#include "statfs_helper.h"

typedef struct identity {
    uid_t           uid;
    gid_t           gid;
} identity;

/* With the groups that snmpd takes, since an NFS server goes by those. */
static int
become_user(void *who)
{
    uid_t           uid = ((identity *) who)->uid;
    gid_t           gid = ((identity *) who)->gid;
    struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
    struct __user_cap_data_struct kept[_LINUX_CAPABILITY_U32S_3] = {
        { .effective = CAP_TO_MASK(CAP_DAC_READ_SEARCH),
          .permitted = CAP_TO_MASK(CAP_DAC_READ_SEARCH) }
    };
    const struct passwd *user = getpwuid(uid);

    return (!gid || setgid(gid) == 0) &&
        (user ? initgroups(user->pw_name, gid ? gid : user->pw_gid) : setgroups(0, NULL)) == 0 &&
        prctl(PR_SET_KEEPCAPS, 1L, 0L, 0L, 0L) == 0 && setuid(uid) == 0 &&
        syscall(SYS_capset, &header, kept) == 0 &&
        prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L) == 0 &&
        prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 ? 0 : -1;
}

/* In a child of the helper, which the agent kills if a call blocks. */
static void
answer_calls(void *unused, int line)
{
    netsnmp_mirror_statfs_answer answer;
    char            path[PATH_MAX + 1];
    ssize_t         length;

    (void) unused;
    while ((length = recv(line, path, PATH_MAX, 0)) > 0) {
        path[length] = '\0';
        netsnmp_mirror_statfs_call(path, &answer);
        send(line, &answer, sizeof(answer), MSG_NOSIGNAL);
    }
}

int
netsnmp_mirror_start_statfs_helper(uid_t uid, gid_t gid)
{
    static const netsnmp_mirror_helper_type type =
        { "statfs-helper", "statfs-spare", "statfs", become_user, answer_calls };

    return netsnmp_mirror_helper_start(&type, &(identity) { uid, gid });
}
