/*
 * What the opener gives up before it reads a request: root's user id, every capability
 * that its rights do not need, and every system call that it does not make.  The filter
 * is what keeps CAP_SYS_ADMIN to entering network namespaces.
 */
#include <net-snmp/net-snmp-config.h>

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <link.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/sched.h>
#include <linux/seccomp.h>

#include "server.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static int
change_user(const netsnmp_mirror_opener_rights *rights)
{
    if (!rights->user || geteuid() != 0)
        return 0;
    return prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) < 0 || setgroups(0, NULL) < 0 ||
        setgid(rights->group) < 0 ? -1 : setuid(rights->user);
}

/* As the user that the opener has become. */
static uint32_t
needed_capabilities(const netsnmp_mirror_opener_rights *rights)
{
    uint32_t        needed = rights->stays_home ? 0 : 1U << CAP_SYS_ADMIN;

    if (rights->gives_nsids)
        needed |= 1U << CAP_NET_ADMIN;
    if (rights->held)
        needed |= 1U << CAP_SYS_PTRACE;
    if (rights->creations && geteuid() != 0)
        needed |= 1U << CAP_DAC_OVERRIDE;
    else if (rights->finds_owners ||
             (access(NETSNMP_MIRROR_HOST_PATH(NETSNMP_MIRROR_NETNS_DIRECTORY), R_OK | X_OK) < 0 &&
              errno == EACCES))
        needed |= 1U << CAP_DAC_READ_SEARCH;
    return needed;
}

static int
keep_capabilities(uint32_t needed)
{
    struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
    struct __user_cap_data_struct held[2], kept[2];

    if (syscall(SYS_capget, &header, held) < 0)
        return -1;
    memset(kept, 0, sizeof(kept));
    kept[0].effective = kept[0].permitted = held[0].permitted & needed;
    return (int) syscall(SYS_capset, &header, kept);
}

/*
 * The filter
 */

/* A call is allowed if those bits of that argument have that value. */
typedef struct rule {
    uint32_t        call, argument, bits, value;
} rule;

#define ANY(name) { SYS_##name, 0, 0, 0 }
#define WITH(name, argument, value) { SYS_##name, argument, UINT32_MAX, value }
#define WITHOUT(name, argument, bits) { SYS_##name, argument, bits, 0 }
#define WRITING (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)

/* Those that some architectures lack are what their C libraries use for the others. */
static const rule to_serve[] = {
    WITH(setns, 1, CLONE_NEWNET), WITH(socket, 0, AF_NETLINK), WITHOUT(openat, 2, WRITING),
    ANY(recvfrom), ANY(recvmsg), ANY(sendto), ANY(sendmsg), ANY(bind), ANY(getsockname),
    ANY(getsockopt), ANY(setsockopt), ANY(read), ANY(write), ANY(lseek),
    ANY(close), ANY(getdents64), ANY(brk), ANY(munmap), ANY(mremap), ANY(madvise), ANY(exit_group),
    WITHOUT(mprotect, 2, PROT_EXEC), WITH(fcntl, 1, F_GETFL), WITH(fcntl, 1, F_SETFD),
    /* The sanitizers' run-time libraries stop without these. */
    ANY(sigaltstack), ANY(rt_sigprocmask), ANY(gettid), ANY(getpid),
#ifdef SYS_open
    WITHOUT(open, 1, WRITING),
#endif
#ifdef SYS_mmap2
    WITHOUT(mmap2, 2, PROT_EXEC),
#else
    WITHOUT(mmap, 2, PROT_EXEC),
#endif
#ifdef SYS_statx
    ANY(statx),
#endif
#ifdef SYS_newfstatat
    ANY(newfstatat),
#endif
#ifdef SYS_fstat
    ANY(fstat),
#endif
#ifdef SYS_lstat
    ANY(stat), ANY(lstat),
#endif
#ifdef SYS_fstatat64
    ANY(fstatat64), ANY(fstat64),
#endif
#ifdef SYS_lstat64
    ANY(stat64), ANY(lstat64),
#endif
#ifdef SYS_fcntl64
    WITH(fcntl64, 1, F_GETFL), WITH(fcntl64, 1, F_SETFD),
#endif
#ifdef SYS__llseek
    ANY(_llseek),
#endif
#ifdef SYS_recv
    ANY(recv), ANY(send),
#endif
#ifdef SYS_socketcall
    ANY(socketcall),
#endif
};

static const rule to_create[] = {
    WITH(unshare, 0, CLONE_NEWNET), ANY(mount), ANY(umount2), ANY(mknodat), ANY(unlinkat),
#ifdef SYS_unlink
    ANY(mknod), ANY(unlink),
#endif
};

static const rule to_find_owners[] = { WITH(setns, 1, CLONE_NEWUTS), ANY(uname), ANY(readlinkat) };

#define STEPS_FOR_ARCHITECTURE 3
#define STEPS_FOR_RULE 6

typedef struct filter {
    struct sock_filter steps[STEPS_FOR_ARCHITECTURE + 1 + STEPS_FOR_RULE *
                             (COUNT_OF(to_serve) + COUNT_OF(to_create) + COUNT_OF(to_find_owners))];
    unsigned short  count;
} filter;

/* As for a call that the kernel lacks, so that a C library tries an older one. */
#define REFUSE (SECCOMP_RET_ERRNO | ENOSYS)
#define LOAD (BPF_LD | BPF_W | BPF_ABS)
#define IF_EQUAL (BPF_JMP | BPF_JEQ | BPF_K)
#define RETURN (BPF_RET | BPF_K)
#define IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

static void
add_step(filter *self, uint16_t code, uint32_t operand, uint8_t skip_if, uint8_t skip_unless)
{
    self->steps[self->count++] = (struct sock_filter) { code, skip_if, skip_unless, operand };
}

static void
add_rules(filter *self, const rule *rules, size_t count)
{
    for (; count--; rules++) {
        add_step(self, LOAD, offsetof(struct seccomp_data, nr), 0, 0);
        add_step(self, IF_EQUAL, rules->call, 0, STEPS_FOR_RULE - 2);
        add_step(self, LOAD, offsetof(struct seccomp_data, args) +
                 rules->argument * sizeof(uint64_t) + (IS_LITTLE_ENDIAN ? 0 : sizeof(uint32_t)),
                 0, 0);
        add_step(self, BPF_ALU | BPF_AND | BPF_K, rules->bits, 0, 0);
        add_step(self, IF_EQUAL, rules->value, 0, 1);
        add_step(self, RETURN, SECCOMP_RET_ALLOW, 0, 0);
    }
}

/* The kernel numbers an architecture by its ELF header, and the linker gives us ours. */
static uint32_t
own_architecture(void)
{
    extern const ElfW(Ehdr) __ehdr_start;       /* NOLINT: the linker's name */
    int             is_wide = __ehdr_start.e_ident[EI_CLASS] == ELFCLASS64 ||
        __ehdr_start.e_machine == EM_X86_64;

    return __ehdr_start.e_machine | (is_wide ? __AUDIT_ARCH_64BIT : 0) |
        (IS_LITTLE_ENDIAN ? __AUDIT_ARCH_LE : 0);
}

int
netsnmp_mirror_filter_calls(const netsnmp_mirror_opener_rights *rights)
{
    filter          self = { .count = 0 };
    struct sock_fprog program = { .filter = self.steps };

    add_step(&self, LOAD, offsetof(struct seccomp_data, arch), 0, 0);
    add_step(&self, IF_EQUAL, own_architecture(), 1, 0);
    add_step(&self, RETURN, REFUSE, 0, 0);
    add_rules(&self, to_serve, COUNT_OF(to_serve));
    if (rights->creations)
        add_rules(&self, to_create, COUNT_OF(to_create));
    if (rights->finds_owners)
        add_rules(&self, to_find_owners, COUNT_OF(to_find_owners));
    add_step(&self, RETURN, REFUSE, 0, 0);
    program.len = self.count;
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0) < 0 ? -errno : 0;
}

int
netsnmp_mirror_drop_privilege(const netsnmp_mirror_opener_rights *rights)
{
    /* Not dumpable, so that the agent, which has the same user id, cannot trace it. */
    return change_user(rights) < 0 || keep_capabilities(needed_capabilities(rights)) < 0 ||
        prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ?
        -errno : 0;
}
