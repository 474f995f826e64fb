#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/agent/net-snmp-agent-includes.h>

#include <fcntl.h>
#include <unistd.h>

#include "agent/extend.h"
#include "struct.h"

#include "netlink-mirror/base/hash.h"
#include "hooks.h"
#include "results.h"

/* Stock's: the last argument takes the rest of the line. */
#define MOST_ARGUMENTS 99
#define EXTEND_OUTPUT (100 * 1024 - 1)
#define PASS_OUTPUT (NETSNMP_MAXCACHESIZE - 1)

static void
split_at_words(netsnmp_mirror_words *arguments, const char *command)
{
    size_t          size = strlen(command) + 1;
    char           *word = malloc(size);
    int             count;

    arguments->incomplete |= !word;
    for (count = 1; word && command && count < MOST_ARGUMENTS; count++) {
        command = copy_nword_const(command, word, (int) size);
        netsnmp_mirror_words_add(arguments, word, size);
    }
    free(word);
    if (command)
        netsnmp_mirror_words_add(arguments, command, strlen(command));
}

/* pass_persist knows no quotes. */
static void
split_at_spaces(netsnmp_mirror_words *arguments, const char *command)
{
    do {
        size_t          length = strcspn(command, " ");

        netsnmp_mirror_words_add(arguments, command, length);
        command = skip_white_const(command + length);
    } while (command);
}

static void
give_to_shell(netsnmp_mirror_words *arguments, const char *command)
{
    netsnmp_mirror_words_add(arguments, "sh", 2);
    netsnmp_mirror_words_add(arguments, "-c", 2);
    netsnmp_mirror_words_add(arguments, command, strlen(command));
}

static const netsnmp_mirror_script_type extend_program = {
    .directive = "extend", .style = NETSNMP_MIRROR_PROGRAM, .split = split_at_words,
    .output_limit = EXTEND_OUTPUT, .output_kept = EXTEND_OUTPUT
}, extend_shell = {
    .directive = "extend", .style = NETSNMP_MIRROR_SHELL, .split = give_to_shell,
    .output_limit = EXTEND_OUTPUT, .output_kept = EXTEND_OUTPUT
}, procfix = {
    .directive = "procfix", .style = NETSNMP_MIRROR_PROGRAM, .split = split_at_words,
    .output_limit = PASS_OUTPUT, .output_kept = STRMAX
}, pass = {
    .directive = "pass", .style = NETSNMP_MIRROR_PROGRAM, .split = split_at_words,
    .output_limit = PASS_OUTPUT, .output_kept = NETSNMP_MIRROR_PASS_ANSWER, .speaks_pass = 1
}, pass_persist = {
    .directive = "pass_persist", .style = NETSNMP_MIRROR_HELPER, .split = split_at_spaces,
    .output_limit = NETSNMP_MIRROR_PASS_ANSWER, .output_kept = NETSNMP_MIRROR_PASS_ANSWER,
    .speaks_pass = 1
};

int
netsnmp_mirror_run_extend(netsnmp_mirror_results *results, const netsnmp_extend *extension,
                          const char *command, char *output, int *length)
{
    netsnmp_mirror_task task = {
        .type = extension->flags & NS_EXTEND_FLAGS_SHELL ? &extend_shell : &extend_program,
        /* Names repeat under different roots, and those scripts must not share a queue. */
        .name = extension->token,
        .number = (unsigned) netsnmp_mirror_hash(0, command, strlen(command)),
        .command = command, .input = extension->input
    };
    const netsnmp_mirror_run *run = netsnmp_mirror_result_of(results, &task, extension->cache);

    if (!run)
        return -1;
    *length = SNMP_MIN(*length - 1, (int) run->length);
    if (*length)
        memcpy(output, run->output, *length);
    output[*length] = '\0';
    return run->result;
}

/* A descriptor to read the output from, or -1.  Stock's is a file, which could block. */
static int
open_output(netsnmp_mirror_results *results, const netsnmp_mirror_run *run)
{
    int             ends[2];

    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0) {
        ssize_t         written = run->length ? write(ends[1], run->output, run->length) : 0;

        close(ends[1]);
        if (written == (ssize_t) run->length)
            return ends[0];
        close(ends[0]);
    }
    results->attempt->failed = 1;
    return -1;
}

int
netsnmp_mirror_exec_output(netsnmp_mirror_results *results, struct extensible *entry)
{
    netsnmp_mirror_task task = {
        .type = entry->type == PASSTHRU ? &pass : &procfix,
        .name = entry->type == PASSTHRU ? entry->name : entry->command,
        .command = entry->command
    };
    const netsnmp_mirror_run *run;

    if (!entry->command) {
        results->attempt->failed = 1;
        return -1;
    }
    run = netsnmp_mirror_result_of(results, &task, NULL);
    if (!run)
        return -1;
    entry->result = run->result;
    return open_output(results, run);
}

int
netsnmp_mirror_ask_helper(netsnmp_mirror_results *results, int number,
                          const struct extensible *entry, const char *request, FILE **answer)
{
    netsnmp_mirror_task task = {
        .type = &pass_persist, .name = entry->name, .number = (unsigned) number,
        .command = request
    };
    const netsnmp_mirror_run *run;
    size_t          length = strlen(request);
    char           *ended = NULL;

    /* 5.10 does not end the last line of a SET, and the script would wait for that. */
    if (length && request[length - 1] != '\n') {
        if (asprintf(&ended, "%s\n", request) < 0) {
            results->attempt->failed = 1;
            return 0;
        }
        task.command = ended;
    }
    run = netsnmp_mirror_result_of(results, &task, NULL);
    free(ended);
    if (!run || !run->length)
        return 0;
    if (*answer)
        fclose(*answer);
    /* With a buffer of its own, since it outlasts the run. */
    *answer = fmemopen(NULL, run->length + 1, "w+");
    if (*answer && fwrite(run->output, run->length, 1, *answer) == 1 &&
        fseek(*answer, 0, SEEK_SET) == 0)
        return 1;
    results->attempt->failed = 1;
    return 0;
}
