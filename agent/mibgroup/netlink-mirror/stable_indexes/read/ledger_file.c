#include <net-snmp/net-snmp-config.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>

#include "netlink-mirror/model/records.h"
#include "ledger_file.h"

#define FIRST_LINE "net-snmp-dense indexes 1"
#define SPACES " \t\r\n"
#define KEY_SIZE NETSNMP_MIRROR_ENTRY_KEY_SIZE
/* So that a small ledger is not written anew at every few changes. */
#define SPARE_LINES 1024

typedef netsnmp_mirror_ledger ledger;
typedef netsnmp_mirror_ledger_file ledger_file;
typedef netsnmp_mirror_entry entry;

static const char series_words[NETSNMP_MIRROR_SERIES][8] = {
    "link", "mount", "dsk", "disk", "diskio"
};
static const char fleeting_words[2][9] = { "lasting", "fleeting" };

int
netsnmp_mirror_ledger_file_open(ledger_file *self, const char *directory, const char *program)
{
    memset(self, 0, sizeof(*self));
    self->fd = -1;
    return snprintf(self->directory, PATH_MAX, "%s", directory) < PATH_MAX &&
        snprintf(self->path, PATH_MAX, "%s/%s.indexes", directory, program) < PATH_MAX &&
        snprintf(self->draft, PATH_MAX, "%s/%s.indexes.new", directory, program) < PATH_MAX ?
        0 : -ENAMETOOLONG;
}

/*
 * Reading
 */

/* Returns 0 unless the word is a number of at most so many digits. */
static int
parse_number(const char *word, int base, size_t digits, uint64_t *number)
{
    size_t          length = strspn(word, base == 16 ? "0123456789abcdefABCDEF" : "0123456789");

    *number = strtoull(word, NULL, base);
    return length && length <= digits && !word[length];
}

static int
parse_address(const char *word, entry *facts)
{
    uint64_t        bits;
    size_t          i = sizeof(facts->address);

    if (strcmp(word, "-") == 0)
        return 1;
    if (facts->series != NETSNMP_MIRROR_IF_INDEXES || !parse_number(word, 16, 2 * i, &bits))
        return 0;
    for (; i--; bits >>= 8)
        facts->address[i] = (uint8_t) bits;
    return 1;
}

static int
unescape(char *name)
{
    const char     *from;

    for (from = name; *from; from++, name++) {
        *name = *from;
        if (*from != '\\')
            continue;
        if (strspn(from + 1, "01234567") < 3 || from[1] > '3')
            return 0;
        *name = (char) ((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
        if (!*name)
            return 0;
        from += 3;
    }
    *name = '\0';
    return 1;
}

/* Returns -EINVAL for a line that makes no sense. */
static int
take_line(ledger *into, char *line)
{
    enum { SERIES, NUMBER, DEPARTURE, FLEETING, ADDRESS, NAME, WORDS };
    char           *words[WORDS + 1], *rest;
    entry           facts = { .series = 0 };
    size_t          count = 0;
    uint64_t        number;

    while (count <= WORDS && (words[count] = strtok_r(count ? NULL : line, SPACES, &rest)))
        count++;
    if (!count)
        return 0;
    while (facts.series < NETSNMP_MIRROR_SERIES &&
           strcmp(words[SERIES], series_words[facts.series]) != 0)
        facts.series++;
    if ((count != DEPARTURE && count != WORDS) || facts.series == NETSNMP_MIRROR_SERIES ||
        !parse_number(words[NUMBER], 10, 10, &number) || !number ||
        number > netsnmp_mirror_highest_number(facts.series))
        return -EINVAL;
    facts.number = (uint32_t) number;
    if (count == DEPARTURE) {
        netsnmp_mirror_ledger_remove(into, facts.series, facts.number);
        return 0;
    }
    facts.is_fleeting = strcmp(words[FLEETING], fleeting_words[1]) == 0;
    if (!parse_number(words[DEPARTURE], 10, 19, &facts.departure) ||
        strcmp(words[FLEETING], fleeting_words[facts.is_fleeting]) != 0 ||
        !parse_address(words[ADDRESS], &facts) || !unescape(words[NAME]))
        return -EINVAL;
    return netsnmp_mirror_ledger_put(into, &facts, words[NAME]) ? 0 : -ENOMEM;
}

static int
is_first_line(const char *line)
{
    size_t          length = strlen(FIRST_LINE);

    return strncmp(line, FIRST_LINE, length) == 0 && !line[length + strspn(line + length, SPACES)];
}

static int
read_lines(ledger_file *self, FILE *file, ledger *into)
{
    size_t          room = PATH_MAX, number = 0;
    char           *line = malloc(room);
    ssize_t         length;
    int             rc = line ? 0 : -ENOMEM;

    while (rc == 0 && (length = getline(&line, &room, file)) > 0) {
        if (++number == 1)
            rc = is_first_line(line) ? 0 : -NETSNMP_MIRROR_UNKNOWN_FORMAT;
        else if (line[length - 1] == '\n')
            rc = strlen(line) == (size_t) length ? take_line(into, line) : -EINVAL;
        if (rc == -EINVAL && !self->bad_lines++)
            self->first_bad_line = number;
        rc = rc == -EINVAL ? 0 : rc;
    }
    if (rc == 0 && !feof(file))
        rc = -errno;
    free(line);
    return rc;
}

int
netsnmp_mirror_ledger_file_read(ledger_file *self, ledger *into)
{
    /* The agent is still root, and the directory is its later user's. */
    int             fd = open(self->path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC), rc;
    FILE           *file = fd < 0 ? NULL : fdopen(fd, "r");

    if (fd < 0)
        return errno == ENOENT ? 0 : -errno;
    if (!file) {
        close(fd);
        return -ENOMEM;
    }
    rc = read_lines(self, file, into);
    fclose(file);
    return rc;
}

/*
 * Writing
 */

/* Not a FILE, which a child that the main thread forks meanwhile could flush again. */
typedef struct output {
    int             fd, rc;
    size_t          used, lines;
    char            text[16384];
} output;

static void
flush(output *out)
{
    const char     *at = out->text;

    while (out->rc == 0 && at < out->text + out->used) {
        ssize_t         written = write(out->fd, at, (size_t) (out->text + out->used - at));

        if (written >= 0)
            at += written;
        else if (errno != EINTR)
            out->rc = -errno;
    }
    out->used = 0;
}

/* For at most a line less its name. */
static char    *
room_in(output *out, size_t *size)
{
    *size = 80;
    if (out->used + *size > sizeof(out->text))
        flush(out);
    return out->text + out->used;
}

#define PRINT(out, ...) \
    do { \
        size_t          size_; \
        char           *at_ = room_in(out, &size_); \
        (out)->used += (size_t) snprintf(at_, size_, __VA_ARGS__); \
    } while (0)

static void
print_facts(output *out, const entry *one)
{
    const uint8_t  *octet = one->address;
    size_t          size;

    PRINT(out, " %llu %s ", (unsigned long long) one->departure, fleeting_words[one->is_fleeting]);
    if (netsnmp_mirror_is_address(octet))
        PRINT(out, "%08x%02x%02x ", netsnmp_mirror_get32(octet), octet[4], octet[5]);
    else
        PRINT(out, "- ");
    for (octet = (const uint8_t *) one->name; *octet; octet++) {
        if (*octet <= ' ' || *octet > '~' || *octet == '\\') {
            PRINT(out, "\\%03o", *octet);
        } else {
            *room_in(out, &size) = (char) *octet;
            out->used++;
        }
    }
}

/* Gives up the ledger's lock, which the main thread must not wait for behind the disk. */
static void
print_entry(output *out, ledger *from, const uint8_t *key, const entry *one)
{
    size_t          size = one ? sizeof(*one) + strlen(one->name) + 1 : 0;
    entry          *copy = one ? malloc(size) : NULL;

    if (copy)
        memcpy(copy, one, size);
    else if (one)
        out->rc = -ENOMEM;
    pthread_mutex_unlock(&from->lock);
    PRINT(out, "%s %u", series_words[key[0]], netsnmp_mirror_get32(key + 1));
    if (copy)
        print_facts(out, copy);
    PRINT(out, "\n");
    out->lines++;
    free(copy);
    pthread_mutex_lock(&from->lock);
}

static int
finish(output *out)
{
    flush(out);
    return out->rc == 0 && fdatasync(out->fd) < 0 ? -errno : out->rc;
}

static int
append(ledger_file *self, ledger *from, const netsnmp_btree *changed)
{
    output          out = { .fd = self->fd };
    netsnmp_btree_cursor cursor;
    const uint8_t  *key;

    pthread_mutex_lock(&from->lock);
    for (key = netsnmp_btree_seek(changed, NULL, &cursor); key && out.rc == 0;
         key = netsnmp_btree_next(&cursor))
        print_entry(&out, from, key,
                    netsnmp_mirror_ledger_at(from, key[0], netsnmp_mirror_get32(key + 1)));
    pthread_mutex_unlock(&from->lock);
    self->lines += out.lines;
    return out.lines ? finish(&out) : 0;
}

static void
print_all(output *out, ledger *from)
{
    uint8_t         key[KEY_SIZE] = { 0 };
    const entry    *one;

    PRINT(out, FIRST_LINE "\n");
    pthread_mutex_lock(&from->lock);
    while (out->rc == 0 && (one = netsnmp_mirror_ledger_from(from, key)) != NULL) {
        print_entry(out, from, key, one);
        netsnmp_mirror_put32(key + 1, netsnmp_mirror_get32(key + 1) + 1);
    }
    pthread_mutex_unlock(&from->lock);
}

/* Or a power cut could bring back the old file, without what is added to the new one. */
static void
sync_directory(const ledger_file *self)
{
    int             fd = open(self->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd < 0)
        return;
    fsync(fd);
    close(fd);
}

static int
replace(ledger_file *self, ledger *from)
{
    output          out = { .rc = 0 };
    int             rc;

    unlink(self->draft);
    out.fd = open(self->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (out.fd < 0)
        return -errno;
    print_all(&out, from);
    rc = finish(&out);
    if (rc == 0 && rename(self->draft, self->path) < 0)
        rc = -errno;
    if (rc < 0) {
        close(out.fd);
        unlink(self->draft);
        return rc;
    }
    sync_directory(self);
    if (self->fd >= 0)
        close(self->fd);
    self->fd = out.fd;
    self->lines = out.lines;
    return 0;
}

static int
has_been_removed(const ledger_file *self)
{
    struct stat     facts;

    return fstat(self->fd, &facts) < 0 || facts.st_nlink == 0;
}

int
netsnmp_mirror_ledger_file_write(ledger_file *self, ledger *from)
{
    netsnmp_btree  *changed, *none = netsnmp_btree_create(KEY_SIZE, KEY_SIZE);
    int             is_whole = self->fd < 0 || has_been_removed(self), rc;

    if (!none)
        return -ENOMEM;
    pthread_mutex_lock(&from->lock);
    is_whole |= from->all_changed ||
        self->lines > 2 * netsnmp_btree_size(from->by_number) + SPARE_LINES;
    changed = from->changed;
    from->changed = none;
    from->all_changed = 0;
    pthread_mutex_unlock(&from->lock);

    rc = is_whole ? replace(self, from) : append(self, from, changed);
    netsnmp_btree_free(changed);
    pthread_mutex_lock(&from->lock);
    from->all_changed |= rc < 0;
    pthread_mutex_unlock(&from->lock);
    return rc;
}
