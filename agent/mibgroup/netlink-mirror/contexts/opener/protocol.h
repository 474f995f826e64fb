/*
 * The opener is a process that keeps the right to enter namespaces when the agent
 * gives it up.  It gets one such request a datagram, and answers with an int32_t,
 * which is 0 or a negative errno value, and perhaps with a descriptor.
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
    /* Of one without a name, since inodes are reused: no other has this until the next boot. */
    uint64_t        birth;
    int32_t         process;    /* that holds it, or 0 if it has a name */
    int32_t         nsid;       /* in the agent's namespace; -1 if it has none, or unasked */
    char            name[256];
} netsnmp_mirror_namespace;

enum netsnmp_mirror_operation {
    /* Gives a file of the structures above: one too many, if there are too many. */
    NETSNMP_MIRROR_LIST_NAMESPACES = 1,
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

/* What an opener may do is settled when it starts. */
typedef struct netsnmp_mirror_opener_rights {
    int             held;       /* to use namespaces that only a process holds */
    int             gives_nsids;
    unsigned        creations;  /* the most that may exist of those it creates */
    uid_t           user;       /* to run as; 0 to stay who it is */
    gid_t           group;
} netsnmp_mirror_opener_rights;

#endif                          /* NETSNMP_MIRROR_OPENER_PROTOCOL_H */
