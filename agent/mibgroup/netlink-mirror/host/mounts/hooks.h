/*
 * What stock's modules for file systems call.  In a build without
 * the feature each call does nothing, so they need no conditions.
 */
#ifndef NETSNMP_MIRROR_MOUNT_HOOKS_H
#define NETSNMP_MIRROR_MOUNT_HOOKS_H

#ifdef USING_NETLINK_MIRROR_HOST_MOUNTS_FEATURE_MODULE

#pragma GCC visibility push(hidden)

/* These two lend stock's own rules, which differ between versions. */
void            netsnmp_mirror_setup_mounts(int (*type_of)(char *name));
typedef u_char *netsnmp_mirror_dump_date_fn(const char *path, int partial, size_t *size);
void            netsnmp_mirror_take_dump_dates(netsnmp_mirror_dump_date_fn *when_dumped);
/* Before 5.9.2 its path is not declared const, though it is only read. */
#define netsnmp_mirror_use_dump_dates(when_dumped) \
    netsnmp_mirror_take_dump_dates((netsnmp_mirror_dump_date_fn *) (when_dumped))

/* Whether an `ignoremount' line matches, with or without the mirror. */
int             netsnmp_mirror_ignores_mount(const char *path);

/* Stock has parsed this directive. */
void            netsnmp_mirror_take_storage_use_nfs(int use);

/* For Get_FSIndex() and Get_FSSize(): sets what it finds.  Returns 0 if stock is to answer. */
int             netsnmp_mirror_look_up_device(const char *device, long *fs_index, long *size_kb);

#pragma GCC visibility pop

#else
#define netsnmp_mirror_setup_mounts(type_of) ((void) 0)
#define netsnmp_mirror_use_dump_dates(when_dumped) ((void) 0)
#define netsnmp_mirror_ignores_mount(path) 0
#define netsnmp_mirror_take_storage_use_nfs(use) ((void) 0)
#define netsnmp_mirror_look_up_device(device, fs_index, size_kb) 0
#endif

#endif                          /* NETSNMP_MIRROR_MOUNT_HOOKS_H */
