/*
 * The opener is a process that keeps the right to enter namespaces when the agent
 * gives it up.  It gets one such request a datagram, and sends such answers, perhaps
 * with a descriptor.
 */
#ifndef NETSNMP_MIRROR_OPENER_PROTOCOL_H
#define NETSNMP_MIRROR_OPENER_PROTOCOL_H

#include <stdint.h>
#include <sys/types.h>

#define NETSNMP_MIRROR_NETNS_DIRECTORY "/run/netns"
/* Any user may be able to make namespaces.  Named ones are listed first. */
#define NETSNMP_MIRROR_MAX_NAMESPACES 16384

typedef struct netsnmp_mirror_namespace {
    uint64_t        inode;      /* 0 for a name that is a symbolic link */
    /*
     * Since inodes are reused.  Of one without a name: no other has this until the next boot.
     * Of one with a name: when the kernel made that inode.
     */
    uint64_t        birth;
    int32_t         process;    /* that holds it, or 0 if it has a name */
    int32_t         nsid;       /* in the agent's namespace; -1 if none is known */
    char            name[256];
} netsnmp_mirror_namespace;

enum netsnmp_mirror_operation {
    NETSNMP_MIRROR_PING = 1,
    NETSNMP_MIRROR_LIST_NAMESPACES,     /* one too many, if there are too many */
    NETSNMP_MIRROR_OPEN_NETLINK,
    NETSNMP_MIRROR_OPEN_FILE,
    NETSNMP_MIRROR_CREATE_NAMESPACE,
    NETSNMP_MIRROR_DESTROY_NAMESPACE
};

/* For a list. */
#define NETSNMP_MIRROR_WITH_HELD   0x1
#define NETSNMP_MIRROR_WITH_NSIDS  0x2
#define NETSNMP_MIRROR_GIVE_NSIDS  0x4
/* For creating and destroying. */
#define NETSNMP_MIRROR_ONLY_CHECK  0x8

typedef struct netsnmp_mirror_opener_request {
    uint32_t        operation;
    uint32_t        argument;   /* those flags, or the netlink protocol */
    netsnmp_mirror_namespace where;
    char            path[128];
} netsnmp_mirror_opener_request;

#define NETSNMP_MIRROR_LISTED_AT_ONCE 64

/* It is sent only as far as it is filled. */
typedef struct netsnmp_mirror_opener_answer {
    int32_t         status;     /* 0 or a negative errno value; -EINPROGRESS if more follows */
    uint32_t        count;
    netsnmp_mirror_namespace listed[NETSNMP_MIRROR_LISTED_AT_ONCE];
} netsnmp_mirror_opener_answer;

/* What an opener may do is settled when it starts. */
typedef struct netsnmp_mirror_opener_rights {
    int             held;       /* to use namespaces that only a process holds */
    int             gives_nsids;
    int             finds_owners, stays_home;   /* for a helper that only looks at processes */
    unsigned        creations;  /* the most that may exist of those it creates */
    /* NULL, or what creates and destroys them.  It may leave the process in a new one. */
    int             (*change)(const netsnmp_mirror_opener_request *request, unsigned most);
    uid_t           user;       /* to run as; 0 to stay who it is */
    gid_t           group;
} netsnmp_mirror_opener_rights;

#endif                          /* NETSNMP_MIRROR_OPENER_PROTOCOL_H */
