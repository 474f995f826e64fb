/*
 * A helper keeps a privilege that the agent gives up under -u.  All that it does with it is to
 * make a child for each line that the agent opens (base/line.h), so a child that dies or hangs
 * can be replaced.
 *
 * The agent could not replace the helper, so that is two equal processes.  Either takes a call,
 * and when one dies the other forks.  They end when the agent does, and their children with them.
 */
#ifndef NETSNMP_MIRROR_HELPER_H
#define NETSNMP_MIRROR_HELPER_H

#pragma GCC visibility push(hidden)

typedef struct netsnmp_mirror_helper_type {
    /* For `ps'.  The two differ, so that killing by name leaves one. */
    const char     *name, *twin_name, *child_name;
    /* Gives up whatever the children do not need.  If it returns -1 the helper ends. */
    int             (*confine)(void *context);
    void            (*serve)(void *context, int line);  /* in a child */
} netsnmp_mirror_helper_type;

/* Call it before there are threads.  Returns the helper's socket, or -1. */
int             netsnmp_mirror_helper_start(const netsnmp_mirror_helper_type *type, void *context);

#pragma GCC visibility pop

#endif                          /* NETSNMP_MIRROR_HELPER_H */
