#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "netlink-mirror/base/hash.h"
#include "netlink-mirror/base/host_root.h"
#include "mountinfo.h"

#define OURS "/proc/self/mountinfo"
#define LEAST_READ ((size_t) 16 * 1024)
#define DEEPEST_NESTING 64

int
netsnmp_mirror_mountinfo_open(void)
{
    return open(*netsnmp_mirror_host_root ? NETSNMP_MIRROR_HOST_PATH("/proc/1/mountinfo") : OURS,
                O_RDONLY | O_CLOEXEC);
}

int
netsnmp_mirror_mountinfo_changed(int fd)
{
    struct pollfd   watch = { fd, POLLPRI, 0 };

    return poll(&watch, 1, 0) > 0 && watch.revents & POLLPRI;
}

/* Returns whether the mounts changed meanwhile, or a negative errno value. */
static int
append_file(int is_ours, char **text, size_t *length)
{
    int             rc, fd =
        is_ours ? open(OURS, O_RDONLY | O_CLOEXEC) : netsnmp_mirror_mountinfo_open();
    size_t          size = *length;
    ssize_t         got;

    if (fd < 0)
        return -errno;
    do {
        if (size - *length < LEAST_READ) {
            char           *larger = realloc(*text, size = 2 * (size + LEAST_READ));

            if (!larger) {
                close(fd);
                return -ENOMEM;
            }
            *text = larger;
        }
        got = read(fd, *text + *length, size - *length - 1);
        *length += got > 0 ? (size_t) got : 0;
    } while (got > 0);
    rc = got < 0 ? -errno : netsnmp_mirror_mountinfo_changed(fd);
    (*text)[*length] = '\0';
    close(fd);
    return rc;
}

/* As getmntent() does, this leaves any other escape alone. */
static char    *
unescape(char *field)
{
    static const char escapes[][5] = { "\\040", "\\011", "\\012", "\\134" };
    static const char meanings[] = " \t\n\\";
    char           *to = strchr(field, '\\');
    const char     *from = to;
    size_t          i;

    for (; from && *from; to++) {
        for (i = 0; meanings[i] && strncmp(from, escapes[i], 4) != 0; i++)
            continue;
        *to = meanings[i] ? meanings[i] : *from;
        from += meanings[i] ? 4 : 1;
    }
    if (to)
        *to = '\0';
    return field;
}

static uint8_t
hazard_of(const char *type)
{
    enum {
        KILLABLE = NETSNMP_MIRROR_BLOCKS_UNTIL_KILLED,
        STUBBORN = NETSNMP_MIRROR_BLOCKS_REGARDLESS
    };
    static const struct {
        char            prefix[10];
        uint8_t         hazard;
    } types[] = {
        { "9p", KILLABLE }, { "afs", KILLABLE }, { "autofs", KILLABLE }, { "cifs", KILLABLE },
        { "nfs", KILLABLE }, { "smb", KILLABLE },
        { "acfs", STUBBORN }, { "ceph", STUBBORN }, { "cvfs", STUBBORN }, { "fuse", STUBBORN },
        { "gfs", STUBBORN }, { "glusterfs", STUBBORN }, { "gpfs", STUBBORN },
        { "lustre", STUBBORN }, { "mvfs", STUBBORN }, { "ncpfs", STUBBORN },
        { "ocfs2", STUBBORN }, { "virtiofs", STUBBORN }, { "vxfs", STUBBORN }, { "zfs", STUBBORN }
    };
    size_t          i;

    for (i = 0; i < sizeof(types) / sizeof(types[0]); i++)
        if (type[0] == types[i].prefix[0] &&
            strncmp(type, types[i].prefix, strlen(types[i].prefix)) == 0)
            return types[i].hazard;
    return NETSNMP_MIRROR_UNLIKELY_TO_BLOCK;
}

/*
 * Tells servers apart by their address; or by the start of "host:path", "//host/share" or
 * "pool/dataset"; or else takes each file system for one.
 */
static uint64_t
server_key_of(const netsnmp_mirror_mount_line *line, const char *options)
{
    const char     *address = strstr(options, ",addr=");
    const char     *name = line->device + (strncmp(line->device, "//", 2) ? 0 : 2);
    size_t          length = strcspn(name, "/");

    if (address)
        return netsnmp_mirror_hash(line->hazard, address, strcspn(address + 1, ",") + 1);
    while (length && name[length] != ':' && name[length] != '/')
        length--;
    return length ? netsnmp_mirror_hash(line->hazard, name, length) :
        (uint64_t) line->hazard << 32 | (uint32_t) line->identity;
}

/* ID PARENT MAJOR:MINOR ROOT PATH OPTIONS [TAG...] - TYPE DEVICE OPTIONS */
static int
parse_line(char *rest, netsnmp_mirror_mount_line *line)
{
    enum { ID, PARENT, NUMBERS, ROOT, PATH, OPTIONS, FIELDS };
    char           *fields[FIELDS], *tag, *minor;
    size_t          i;

    for (i = 0; i < FIELDS; i++)
        if ((fields[i] = strsep(&rest, " ")) == NULL)
            return 0;
    while ((tag = strsep(&rest, " ")) != NULL && strcmp(tag, "-") != 0)
        continue;
    line->type = strsep(&rest, " ");
    line->device = strsep(&rest, " ");
    if (!line->type || !line->device || !rest)
        return 0;
    line->path = unescape(fields[PATH]);
    unescape(line->device);
    line->identity = (uint64_t) strtoul(fields[ID], NULL, 10) << 32 |
        (uint64_t) strtoul(fields[NUMBERS], &minor, 10) << 20;
    line->identity |= *minor ? strtoul(minor + 1, NULL, 10) : 0;
    line->parent = (uint32_t) strtoul(fields[PARENT], NULL, 10);
    line->read_only = strncmp(fields[OPTIONS], "ro", 2) == 0 || strncmp(rest, "ro", 2) == 0;
    line->hazard = hazard_of(line->type);
    line->server_key = line->hazard ? server_key_of(line, rest) : 0;
    return 1;
}

/* Where a mount lies on its parent. */
typedef struct place {
    uint32_t        parent;
    netsnmp_mirror_mount_line *line;
} place;

static int
compare_places(const void *one, const void *other)
{
    const place    *a = one, *b = other;

    return a->parent != b->parent ? (a->parent < b->parent ? -1 : 1) :
        strcmp(a->line->path, b->line->path);
}

static int
compare_ids(const void *one, const void *other)
{
    uint32_t        a = (uint32_t) (((const place *) one)->line->identity >> 32);
    uint32_t        b = (uint32_t) (((const place *) other)->line->identity >> 32);

    return (a > b) - (a < b);
}

/* Of the places with that parent, the nearest on a directory above the line.  Never the root. */
static const netsnmp_mirror_mount_line *
mount_above(const netsnmp_mirror_mount_line *line, uint32_t parent, const place *sorted,
            size_t count)
{
    char            directory[PATH_MAX];
    netsnmp_mirror_mount_line above = { .path = directory };
    const place     key = { parent, &above }, *found = NULL;
    char           *slash;

    snprintf(directory, sizeof(directory), "%s", line->path);
    while (!found && (slash = strrchr(directory, '/')) != NULL && slash > directory) {
        *slash = '\0';
        found = bsearch(&key, sorted, count, sizeof(*sorted), compare_places);
    }
    return found ? found->line : NULL;
}

/*
 * Looking a path up asks every file system on the way.  The root does not count,
 * or it would put all mounts in one class.
 */
static void
inherit(netsnmp_mirror_mountinfo *info, place *places, uint8_t hazard)
{
    netsnmp_mirror_mount_line *line, *end = info->lines + info->count;
    const netsnmp_mirror_mount_line *above;
    size_t          count = 0;

    for (line = info->lines; line < end; line++)
        if (line->hazard == hazard)
            places[count++] = (place) { 0, line };
    qsort(places, count, sizeof(*places), compare_places);
    for (line = info->lines; count && line < end; line++)
        if (line->hazard < hazard && (above = mount_above(line, 0, places, count)) != NULL) {
            line->hazard = hazard;
            line->server_key = above->server_key;
        }
}

/* The steps are counted, since a reading that the mounts changed under may hold a circle. */
static int
has_covered_ancestor(const netsnmp_mirror_mount_line *line, const place *by_id, size_t count)
{
    netsnmp_mirror_mount_line wanted = { .path = NULL };
    const place     key = { 0, &wanted }, *parent;
    int             steps;

    for (steps = 0; steps < DEEPEST_NESTING && !line->covered; steps++, line = parent->line) {
        wanted.identity = (uint64_t) line->parent << 32;
        parent = bsearch(&key, by_id, count, sizeof(*by_id), compare_ids);
        if (!parent || parent->line == line)
            break;
    }
    return line->covered;
}

static void
find_covered(netsnmp_mirror_mountinfo *info, place *places)
{
    size_t          i;
    int             any = 0;

    for (i = 0; i < info->count; i++)
        places[i] = (place) { info->lines[i].parent, &info->lines[i] };
    qsort(places, info->count, sizeof(*places), compare_places);
    /* Had a sibling above been there first, the mount would be its child. */
    for (i = 0; i < info->count; i++)
        any |= info->lines[i].covered =
            mount_above(&info->lines[i], info->lines[i].parent, places, info->count) != NULL;
    if (any)
        qsort(places, info->count, sizeof(*places), compare_ids);
    for (i = 0; any && i < info->count; i++)
        info->lines[i].covered =
            (uint8_t) has_covered_ancestor(&info->lines[i], places, info->count);
}

int
netsnmp_mirror_mountinfo_parse(netsnmp_mirror_mountinfo *info)
{
    place          *places;
    char           *rest;
    size_t          most = 1;

    for (rest = info->text; (rest = strchr(rest, '\n')) != NULL; rest++)
        most++;
    info->lines = calloc(most, sizeof(*info->lines));
    places = info->lines ? malloc(most * sizeof(*places)) : NULL;
    if (!places)
        return -ENOMEM;
    for (rest = info->text; rest;)
        info->count += (size_t) parse_line(strsep(&rest, "\n"), &info->lines[info->count]);
    find_covered(info, places);
    inherit(info, places, NETSNMP_MIRROR_BLOCKS_REGARDLESS);
    inherit(info, places, NETSNMP_MIRROR_BLOCKS_UNTIL_KILLED);
    free(places);
    return 0;
}

static int
read_lines(int is_ours, netsnmp_mirror_mountinfo *info)
{
    size_t          length = 0;
    int             rc = append_file(is_ours, &info->text, &length);

    /* Before Linux 5.8 a reading skips untouched mounts when others go, so unite two. */
    if (rc > 0)
        rc = append_file(is_ours, &info->text, &length);
    return rc < 0 ? rc : !info->text ? -EIO : netsnmp_mirror_mountinfo_parse(info);
}

static int
compare_devices_and_paths(const void *one, const void *other)
{
    const netsnmp_mirror_mount_line *a = one, *b = other;

    return (uint32_t) a->identity == (uint32_t) b->identity ? strcmp(a->path, b->path) :
        (uint32_t) a->identity < (uint32_t) b->identity ? -1 : 1;
}

/* Where a mount has not been propagated to us, its path gives the sizes of what lies below. */
static int
cover_unpropagated(netsnmp_mirror_mountinfo *info)
{
    netsnmp_mirror_mountinfo ours = { .text = NULL };
    netsnmp_mirror_mount_line *line;
    char            path[PATH_MAX];
    int             rc = read_lines(1, &ours);

    if (rc == 0)
        qsort(ours.lines, ours.count, sizeof(*line), compare_devices_and_paths);
    for (line = info->lines; rc == 0 && line < info->lines + info->count; line++) {
        const netsnmp_mirror_mount_line key = { .path = path, .identity = line->identity };

        snprintf(path, sizeof(path), "%s%s", netsnmp_mirror_host_root,
                 strcmp(line->path, "/") ? line->path : "");
        line->covered |= !bsearch(&key, ours.lines, ours.count, sizeof(*line),
                                  compare_devices_and_paths);
    }
    netsnmp_mirror_mountinfo_clear(&ours);
    return rc;
}

int
netsnmp_mirror_mountinfo_read(netsnmp_mirror_mountinfo *info)
{
    int             rc = read_lines(0, info);

    return rc == 0 && *netsnmp_mirror_host_root ? cover_unpropagated(info) : rc;
}

void
netsnmp_mirror_mountinfo_clear(netsnmp_mirror_mountinfo *info)
{
    free(info->text);
    free(info->lines);
    memset(info, 0, sizeof(*info));
}
