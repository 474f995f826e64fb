#include <net-snmp/net-snmp-config.h>

#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <linux/capability.h>

#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/netsnmp_close_fds.h>

#include "read/statfs.h"
#include "statfs_helper.h"

/* With the groups that snmpd takes, since an NFS server goes by those.  Returns 0 on failure. */
static int
become_user(uid_t uid, gid_t gid)
{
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
        prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0;
}

/* In a child of the helper, which the agent kills if a call blocks. */
static void
answer_calls(int line, pid_t helper)
{
    netsnmp_mirror_statfs_answer answer;
    char            path[PATH_MAX + 1];
    pid_t           self = getpid();
    ssize_t         length;

    close(STDIN_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "statfs");
    if (getppid() != helper || send(line, &self, sizeof(self), MSG_NOSIGNAL) < 0)
        return;
    while ((length = recv(line, path, PATH_MAX, 0)) > 0) {
        path[length] = '\0';
        netsnmp_mirror_statfs_call(path, &answer);
        send(line, &answer, sizeof(answer), MSG_NOSIGNAL);
    }
}

static void
serve(void)
{
    netsnmp_mirror_statfs_envelope envelope;
    pid_t           helper = getpid();
    int             line;

    while (recvmsg(STDIN_FILENO, netsnmp_mirror_statfs_envelope_open(&envelope), 0) > 0) {
        if (!envelope.message.msg_controllen)
            continue;
        memcpy(&line, CMSG_DATA((struct cmsghdr *) envelope.control), sizeof(line));
        if (fork() == 0) {
            answer_calls(line, helper);
            return;
        }
        close(line);
    }
}

/* It takes no signal that is meant for snmpd, and holds none of its files or directories. */
static void
become_helper(int fd, uid_t uid, gid_t gid)
{
    sigset_t        signals;

    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    signal(SIGCHLD, SIG_IGN);
    prctl(PR_SET_NAME, "statfs-helper");
    if (dup2(fd, STDIN_FILENO) < 0 || chdir("/") < 0 || !become_user(uid, gid))
        return;
    netsnmp_close_fds(STDIN_FILENO);
    serve();
}

int
netsnmp_mirror_start_statfs_helper(uid_t uid, gid_t gid)
{
    int             ends[2];
    pid_t           parent;

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    /* It is orphaned at once, so the agent has no child to reap or to mistake for a script. */
    parent = fork();
    if (parent == 0) {
        if (setsid() >= 0 && fork() == 0)
            become_helper(ends[1], uid, gid);
        _exit(0);
    }
    close(ends[1]);
    if (parent > 0)
        waitpid(parent, NULL, 0);
    return ends[0];
}
