/* Too many marks only make scripts take turns, as all do in stock.  Too few could mix them up. */
#include <net-snmp/net-snmp-config.h>

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>

#include "netlink-mirror/base/hash.h"
#include "programs.h"

#define BETWEEN_COMMANDS "|;&(`{\n"
#define BETWEEN_WORDS BETWEEN_COMMANDS " \t\"')}<>"

/* These run what follows them.  A version, as in python3.11, makes no difference. */
static int
is_launcher(const char *name)
{
    static const char launchers[] =
        " sh ash bash dash ksh zsh busybox perl python ruby php node lua tclsh java"
        " env exec sudo doas runuser nice ionice nohup timeout stdbuf ";
    char            word[16];
    size_t          length = strcspn(name, "0123456789.");

    if (name[length + strspn(name + length, "0123456789.")])
        return 0;
    snprintf(word, sizeof(word), " %.*s ", (int) length, name);
    return strstr(launchers, word) != NULL;
}

static void
add_mark(netsnmp_mirror_programs *programs, uint64_t mark)
{
    if (programs->count < NETSNMP_MIRROR_MAX_PROGRAMS)
        programs->marks[programs->count] = mark;
    programs->count++;
}

static void
mark_text(netsnmp_mirror_programs *programs, const char *text)
{
    add_mark(programs, netsnmp_mirror_hash(0, text, strlen(text)));
}

/* Without a search path nothing is looked up. */
static void
mark_file(netsnmp_mirror_programs *programs, const char *path, const char *search_path)
{
    struct stat     file;
    int             is_found = search_path && stat(path, &file) == 0;

    if (!is_found || S_ISREG(file.st_mode))
        mark_text(programs, path);
    if (is_found && S_ISREG(file.st_mode))
        add_mark(programs, netsnmp_mirror_hash(file.st_dev, &file.st_ino, sizeof(file.st_ino)));
}

static void
mark_command(netsnmp_mirror_programs *programs, const char *name, const char *search_path)
{
    char            path[2 * PATH_MAX];

    mark_text(programs, name);
    while (search_path && *search_path) {
        size_t          length = strcspn(search_path, ":");

        snprintf(path, sizeof(path), "%.*s/%s", (int) length, search_path, name);
        if (access(path, X_OK) == 0) {
            mark_file(programs, path, search_path);
            return;
        }
        search_path += length + (search_path[length] == ':');
    }
}

/* Returns whether the next word may still be the command. */
static int
mark_word(netsnmp_mirror_programs *programs, const char *word, int is_command,
          const char *search_path)
{
    const char     *equals = strchr(word, '='), *slash = strrchr(word, '/');

    if (equals && strchr(equals, '/'))
        mark_file(programs, equals + 1, search_path);
    if (equals || word[0] == '-' || (word[0] >= '0' && word[0] <= '9') ||
        is_launcher(slash ? slash + 1 : word))
        return is_command;
    if (slash)
        mark_file(programs, word, search_path);
    else if (is_command)
        mark_command(programs, word, search_path);
    return 0;
}

static void
mark_line(netsnmp_mirror_programs *programs, const char *line, const char *search_path)
{
    char            word[PATH_MAX];
    int             is_command = 1;

    programs->count = 0;
    while (*line) {
        size_t          length = strcspn(line, BETWEEN_WORDS);

        if (length) {
            snprintf(word, sizeof(word), "%.*s", (int) length, line);
            is_command = mark_word(programs, word, is_command, search_path);
            line += length;
        } else {
            is_command |= strchr(BETWEEN_COMMANDS, *line++) != NULL;
        }
    }
}

void
netsnmp_mirror_name_programs(const char *line, netsnmp_mirror_programs *programs)
{
    mark_line(programs, line, NULL);
}

void
netsnmp_mirror_write_programs(char *const *arguments)
{
    netsnmp_mirror_programs programs = { 0 };

    mark_line(&programs, arguments[0], arguments[1]);
    (void) !write(STDOUT_FILENO, &programs, sizeof(programs));
}

int
netsnmp_mirror_share_a_program(const netsnmp_mirror_programs *one,
                               const netsnmp_mirror_programs *other)
{
    size_t          i, j;

    if (one->count > NETSNMP_MIRROR_MAX_PROGRAMS || other->count > NETSNMP_MIRROR_MAX_PROGRAMS)
        return 1;
    for (i = 0; i < one->count; i++)
        for (j = 0; j < other->count; j++)
            if (one->marks[i] == other->marks[j])
                return 1;
    return 0;
}
