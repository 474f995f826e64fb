#include <net-snmp/net-snmp-config.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <linux/fs.h>
#include <linux/hdreg.h>

#include "netlink-mirror/kernel/proc.h"
#include "block_devices.h"
#include "netlink-mirror/base/survey.h"

#define MAPPER "/dev/mapper/"
#define STOCK_PARTITIONS 15
#define STOCK_MODEL_LENGTH 39
#define IDE_REMOVABLE 0x80
#define LAST_DISK 0xffff
#define ATTRIBUTE_SIZE 130      /* for a device-mapper name and its newline */

typedef struct netsnmp_mirror_disk_candidate candidate;

/* What opening a candidate has shown. */
typedef struct finding {
    netsnmp_mirror_question question;
    candidate       candidate;
    uint8_t         exists, removable;
    uint32_t        size_kb;
    char            model[STOCK_MODEL_LENGTH + 1];
    struct {
        uint32_t        exists, device;
        int32_t         size_kb;
    } partitions[STOCK_PARTITIONS];
} finding;

_Static_assert(sizeof(finding) <= NETSNMP_MIRROR_QUESTION_SIZE, "too large");

typedef struct netsnmp_mirror_disk_memory {
    netsnmp_mirror_disk_search *_Atomic next_search;
    /* The rest belongs to the reading under way. */
    netsnmp_mirror_disk_search *search;
    netsnmp_mirror_survey *survey;
    /* A disk that hangs keeps its last answers. */
    finding         last[NETSNMP_MIRROR_MAX_CANDIDATES];
    netsnmp_mirror_numbering numbering;
    netsnmp_mirror_disk_list *list;
    const char     *directory;  /* in /sys/block, of the disk that was added last */
} memory;

/* As snprintf(), where a text that is cut short will do. */
__attribute__((format(printf, 3, 4))) static void
print(char *to, size_t size, const char *format, ...)
{
    va_list         arguments;

    va_start(arguments, format);
    vsnprintf(to, size, format, arguments);
    va_end(arguments);
}

static void
describe(char *text, size_t size, const char *path)
{
    static const struct {
        const char     *prefix, *kind;
    } kinds[] = {
        { "/dev/sd", "SCSI disk" }, { "/dev/md", "RAID disk" }, { "/dev/vd", "virtio disk" },
        { "/dev/nvme", "NVMe disk" }, { MAPPER, "device-mapper volume" }, { "", "disk" }
    };
    size_t          i = 0;

    while (strncmp(path, kinds[i].prefix, strlen(kinds[i].prefix)) != 0)
        i++;
    print(text, size, "%s (%s)", kinds[i].kind,
          strcmp(kinds[i].prefix, MAPPER) == 0 ? path + strlen(MAPPER) : path);
}

/* NULL when out of memory. */
static netsnmp_mirror_disk *
add_disk(netsnmp_mirror_disk_list *list, const char *path)
{
    netsnmp_mirror_disk *disk = netsnmp_mirror_array_add(&list->disks, sizeof(*disk));

    if (disk) {
        print(disk->disk.name, sizeof(disk->disk.name), "%s", path);
        disk->first_partition = list->partitions.count;
    }
    return disk;
}

/* To the disk that was added last. */
static netsnmp_mirror_partition *
add_partition(netsnmp_mirror_disk_list *list, uint32_t number)
{
    netsnmp_mirror_partition *partition =
        netsnmp_mirror_array_add(&list->partitions, sizeof(*partition));

    if (partition) {
        partition->number = number;
        ((netsnmp_mirror_disk *) list->disks.records)[list->disks.count - 1].partition_count++;
    }
    return partition;
}

/*
 * Stock's candidates
 */

/* Returns 0 if there can be no such partition.  A volume is its own only one. */
static int
name_partition(const candidate *disk, unsigned number, char path[NETSNMP_MIRROR_DISK_NAME_SIZE])
{
    int             divided = disk->kind == NETSNMP_MIRROR_IDE_DISK ||
        disk->kind == NETSNMP_MIRROR_SCSI_DISK;

    if (divided)
        print(path, NETSNMP_MIRROR_DISK_NAME_SIZE, "%s%u", disk->path, number);
    else
        print(path, NETSNMP_MIRROR_DISK_NAME_SIZE, "%s", disk->path);
    return number <= (divided ? STOCK_PARTITIONS : 1U);
}

/* O_NONBLOCK keeps a drive from spinning up, but not a hung one from blocking. */
static int
open_device(finding *found, const char *path)
{
    int             fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0 && netsnmp_mirror_shortage(errno))
        found->question.error = errno;
    return fd;
}

/* At most what KBytes can hold. */
static int32_t
capped(uint64_t kb)
{
    return kb < INT32_MAX ? (int32_t) kb : INT32_MAX;
}

/* -1 on failure. */
static int32_t
ask_size_kb(int fd)
{
    uint64_t        bytes;

    return ioctl(fd, BLKGETSIZE64, &bytes) < 0 ? -1 : capped(bytes / 1024);
}

static int
ask_ide_disk(int fd, finding *found)
{
    struct hd_driveid identity;

    if (ioctl(fd, HDIO_GET_IDENTITY, &identity) < 0)
        return 0;
    memcpy(found->model, identity.model, STOCK_MODEL_LENGTH);
    if (!found->model[0])
        print(found->model, sizeof(found->model), "some sort of disk");
    found->size_kb = identity.lba_capacity / 2;
    found->removable = (identity.config & IDE_REMOVABLE) != 0;
    return 1;
}

/* Stock's description is a byte shorter than a model. */
static int
ask_other_disk(int fd, finding *found)
{
    const candidate *disk = &found->candidate;
    int32_t         size_kb = ask_size_kb(fd);

    if (size_kb < 0 || (disk->kind == NETSNMP_MIRROR_RAID_DISK && !size_kb))
        return 0;
    found->size_kb = (uint32_t) size_kb;
    if (disk->kind == NETSNMP_MIRROR_LVM_DISK)
        print(found->model, STOCK_MODEL_LENGTH, "LVM volume (%s)", disk->path + strlen(MAPPER));
    else
        describe(found->model, STOCK_MODEL_LENGTH, disk->path);
    return 1;
}

static void
ask_candidate(void *record)
{
    finding        *found = record;
    char            path[NETSNMP_MIRROR_DISK_NAME_SIZE];
    int             fd = open_device(found, found->candidate.path);
    unsigned        i;

    if (fd < 0)
        return;
    found->exists = found->candidate.kind == NETSNMP_MIRROR_IDE_DISK ?
        ask_ide_disk(fd, found) : ask_other_disk(fd, found);
    close(fd);
    for (i = 0; found->exists && name_partition(&found->candidate, i + 1, path); i++) {
        struct stat     status;

        fd = open_device(found, path);
        if ((fd >= 0 || errno == EBUSY) && stat(path, &status) == 0) {
            found->partitions[i].exists = 1;
            found->partitions[i].device = (uint32_t) status.st_rdev;
            found->partitions[i].size_kb = fd < 0 ? -1 : ask_size_kb(fd);
        }
        if (fd >= 0)
            close(fd);
    }
}

static int
ask_candidates(memory *self, netsnmp_mirror_disk_list *list)
{
    finding         found[NETSNMP_MIRROR_MAX_CANDIDATES];
    size_t          i, old, count = self->search->count;
    int             rc;

    memset(found, 0, sizeof(found));
    for (i = 0; i < count; i++) {
        found[i].candidate = self->search->candidates[i];
        found[i].question.key = found[i].candidate.number;
    }
    rc = netsnmp_mirror_run_survey(self->survey, found, count, sizeof(*found), ask_candidate);
    if (rc < 0)
        return rc;
    for (i = 0; i < count; i++) {
        if (found[i].question.got_stuck)
            memcpy(list->newly_stuck, found[i].candidate.path, sizeof(list->newly_stuck));
        for (old = 0; !found[i].question.answered && old < NETSNMP_MIRROR_MAX_CANDIDATES; old++)
            if (self->last[old].exists && self->last[old].question.key == found[i].question.key)
                found[i] = self->last[old];
    }
    memcpy(self->last, found, sizeof(found));
    return 0;
}

static int
add_finding(netsnmp_mirror_disk_list *list, const finding *found)
{
    netsnmp_mirror_disk *disk = add_disk(list, found->candidate.path);
    unsigned        i;

    if (!disk)
        return -ENOMEM;
    disk->disk.number = found->candidate.number;
    memcpy(disk->description, found->model, sizeof(found->model));
    disk->removable = found->removable;
    disk->size_kb = found->size_kb;
    for (i = 0; i < STOCK_PARTITIONS; i++) {
        netsnmp_mirror_partition *partition;

        if (!found->partitions[i].exists)
            continue;
        partition = add_partition(list, i + 1);
        if (!partition)
            return -ENOMEM;
        partition->device = found->partitions[i].device;
        partition->size_kb = found->partitions[i].size_kb;
        name_partition(&found->candidate, i + 1, partition->path);
    }
    return 0;
}

/*
 * /sys/block
 */

/* Without its newline; empty if there is no such file. */
static char    *
read_attribute(const char *directory, const char *name, char text[ATTRIBUTE_SIZE])
{
    char            path[PATH_MAX];
    int             length;

    print(path, sizeof(path), "%s/%s", directory, name);
    length = netsnmp_mirror_read_start(netsnmp_mirror_open_file(path), text, ATTRIBUTE_SIZE);
    if (length > 0 && text[length - 1] == '\n')
        text[length - 1] = '\0';
    return text;
}

static uint64_t
read_number(const char *directory, const char *name)
{
    char            text[ATTRIBUTE_SIZE];

    return strtoull(read_attribute(directory, name, text), NULL, 10);
}

/* -1 on failure. */
static int32_t
read_size_kb(const char *directory)
{
    char            text[ATTRIBUTE_SIZE];

    return *read_attribute(directory, "size", text) ? capped(strtoull(text, NULL, 10) / 2) : -1;
}

/* sysfs writes a slash in a name as '!'. */
static void
name_node(const char *directory, const char *name, char path[NETSNMP_MIRROR_DISK_NAME_SIZE])
{
    char            mapped[ATTRIBUTE_SIZE];

    if (strncmp(name, "dm-", 3) == 0 && *read_attribute(directory, "dm/name", mapped)) {
        print(path, NETSNMP_MIRROR_DISK_NAME_SIZE, MAPPER "%s", mapped);
        return;
    }
    print(path, NETSNMP_MIRROR_DISK_NAME_SIZE, "/dev/%s", name);
    while ((path = strchr(path, '!')) != NULL)
        *path = '/';
}

static int
add_sysfs_partition(netsnmp_mirror_disk_list *list, uint32_t number, const char *directory,
                    const char *name)
{
    netsnmp_mirror_partition *partition = add_partition(list, number);
    char            text[ATTRIBUTE_SIZE], *rest;
    unsigned long   major_number = strtoul(read_attribute(directory, "dev", text), &rest, 10);

    if (!partition)
        return -ENOMEM;
    partition->device = (uint32_t) makedev(major_number, strtoul(rest + (*rest == ':'), NULL, 10));
    partition->size_kb = read_size_kb(directory);
    name_node(directory, name, partition->path);
    return 0;
}

/* A partition's name begins with that of its disk. */
static int
take_sysfs_entry(const char *name, int fd, void *context)
{
    const memory   *self = context;
    const char     *disk = strrchr(self->directory, '/') + 1;
    char            path[PATH_MAX];
    uint32_t        number;

    (void) fd;
    print(path, sizeof(path), "%s/%s", self->directory, name);
    number = strncmp(name, disk, strlen(disk)) == 0 ? (uint32_t) read_number(path, "partition") : 0;
    return number ? add_sysfs_partition(self->list, number, path, name) : 0;
}

/* A directory that is not there is empty. */
static int
list_sysfs(memory *self, const char *directory, netsnmp_mirror_name_fn *take)
{
    return -netsnmp_mirror_shortage(
        -netsnmp_mirror_list_directory(netsnmp_mirror_open_file(directory), take, self));
}

/* NULL if stock would not look for it. */
static const finding *
finding_for(const memory *self, const char *path)
{
    size_t          i;

    for (i = 0; i < self->search->count; i++)
        if (strcmp(self->last[i].candidate.path, path) == 0)
            return &self->last[i];
    return NULL;
}

static int
add_sysfs_disk(const char *name, int fd, void *context)
{
    memory         *self = context;
    netsnmp_mirror_disk_list *list = self->list;
    char            directory[sizeof("/sys/block/") + NAME_MAX];
    char            path[NETSNMP_MIRROR_DISK_NAME_SIZE];
    const finding  *found;
    netsnmp_mirror_disk *disk;
    int32_t         size_kb;
    int             rc;

    (void) fd;
    /* Files and memory are no disks. */
    if (!strncmp(name, "loop", 4) || !strncmp(name, "ram", 3) || !strncmp(name, "zram", 4))
        return 0;
    print(directory, sizeof(directory), "/sys/block/%s", name);
    size_kb = read_size_kb(directory);
    /* Each path to a multipath NVMe disk is a hidden one. */
    if (size_kb <= 0 || read_number(directory, "hidden"))
        return 0;
    name_node(directory, name, path);
    found = finding_for(self, path);
    if (found && found->exists)
        return 0;
    disk = add_disk(list, path);
    if (!disk)
        return -ENOMEM;
    describe(disk->description, sizeof(disk->description), path);
    disk->size_kb = (uint32_t) size_kb;
    disk->read_only = read_number(directory, "ro") != 0;
    disk->removable = read_number(directory, "removable") != 0;
    self->directory = directory;
    rc = list_sysfs(self, directory, take_sysfs_entry);
    self->directory = NULL;
    /* A disk without any partition is its own only one, as a volume is in stock. */
    if (rc < 0 || !disk->partition_count)
        return rc < 0 ? rc : add_sysfs_partition(list, 1, directory, name);
    qsort((netsnmp_mirror_partition *) list->partitions.records + disk->first_partition,
          disk->partition_count, sizeof(netsnmp_mirror_partition), netsnmp_mirror_by_number);
    return 0;
}

/* So that the same disks get the same numbers at each start: vdz comes before vdaa. */
static int
by_path(const void *one, const void *other)
{
    const char     *first = ((const netsnmp_mirror_disk *) one)->disk.name;
    const char     *second = ((const netsnmp_mirror_disk *) other)->disk.name;
    int             order = (int) strlen(first) - (int) strlen(second);

    return order ? order : strcmp(first, second);
}

/* A candidate that could not be opened has the number that stock would give it. */
static int
number_sysfs_disks(memory *self, netsnmp_mirror_array *list)
{
    netsnmp_mirror_disk *disks;
    size_t          i, kept = 0;
    int             rc;

    netsnmp_mirror_array_sort(list, sizeof(*disks), by_path);
    rc = netsnmp_mirror_number(&self->numbering, list, sizeof(*disks));
    disks = list->records;
    for (i = 0; rc == 0 && i < list->count; i++) {
        const finding  *found = finding_for(self, disks[i].disk.name);

        disks[i].disk.number = found ? found->candidate.number :
            disks[i].disk.number + NETSNMP_MIRROR_FIRST_ADDED_DISK;
        if (disks[i].disk.number <= LAST_DISK)
            disks[kept++] = disks[i];
    }
    list->count = kept;
    return rc;
}

/*
 * The reader
 */

static int
read_disks(const netsnmp_mirror_reader *reader, void **contents)
{
    memory         *self = ((const netsnmp_mirror_disk_reader *) reader)->memory;
    netsnmp_mirror_disk_search *next = atomic_exchange(&self->next_search, NULL);
    netsnmp_mirror_disk_list *list = calloc(1, sizeof(*list));
    size_t          i;
    int             rc;

    *contents = self->list = list;
    if (next) {
        free(self->search);
        self->search = next;
    }
    if (!list || !self->search)
        return -ENOMEM;
    rc = ask_candidates(self, list);
    if (rc == 0 && self->search->all)
        rc = list_sysfs(self, "/sys/block", add_sysfs_disk);
    if (rc == 0 && self->search->all)
        rc = number_sysfs_disks(self, &list->disks);
    for (i = 0; rc == 0 && i < self->search->count; i++)
        if (self->last[i].exists)
            rc = add_finding(list, &self->last[i]);
    netsnmp_mirror_array_sort(&list->disks, sizeof(netsnmp_mirror_disk),
                              netsnmp_mirror_by_number);
    return rc;
}

static void
free_disks(void *contents)
{
    netsnmp_mirror_disk_list *list = contents;

    if (!list)
        return;
    free(list->disks.records);
    free(list->partitions.records);
    free(list);
}

int
netsnmp_mirror_disk_reader_open(netsnmp_mirror_disk_reader *reader)
{
    reader->reader = (netsnmp_mirror_reader) {
        .name = "the disks", .read = read_disks, .free = free_disks
    };
    reader->memory = calloc(1, sizeof(memory));
    if (!reader->memory)
        return -1;
    reader->memory->numbering.series = NETSNMP_MIRROR_DEVICE_INDEXES;
    reader->memory->survey = netsnmp_mirror_survey_new();
    return reader->memory->survey ? 0 : -1;
}

void
netsnmp_mirror_disk_reader_close(netsnmp_mirror_disk_reader *reader)
{
    memory         *self = reader->memory;

    if (!self)
        return;
    free(self->next_search);
    free(self->search);
    netsnmp_mirror_survey_free(self->survey);
    netsnmp_mirror_numbering_clear(&self->numbering);
    free(self);
}

void
netsnmp_mirror_search_disks(netsnmp_mirror_disk_reader *reader,
                            netsnmp_mirror_disk_search *search)
{
    free(atomic_exchange(&reader->memory->next_search, search));
}
