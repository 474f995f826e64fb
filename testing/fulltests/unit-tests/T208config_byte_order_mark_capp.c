/* HEADER A byte order mark does not hide a directive */

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#include <unistd.h>

#define MARK "\xef\xbb\xbf"

static char     seen[64];

static void
note(const char *token, char *value)
{
    (void) token;
    strlcat(seen, value, sizeof(seen));
}

static const char *
values_in(const char *text)
{
    char            path[] = "/tmp/snmp-mark-XXXXXX";
    FILE           *file = fdopen(mkstemp(path), "w");

    if (!file) {
        puts("Bail out! cannot make a file");
        exit(1);
    }
    fputs(text, file);
    fclose(file);
    seen[0] = '\0';
    read_config(path, read_config_get_handlers("mark-test"), EITHER_CONFIG);
    unlink(path);
    return seen;
}

int
main(void)
{
    register_config_handler("mark-test", "note", note, NULL, NULL);

    OK(strcmp(values_in(MARK "note a\nnote b\n"), "ab") == 0,
       "a mark starts the file");
    OK(strcmp(values_in("note a\n" MARK "note b\n"), "ab") == 0,
       "a mark starts a later line, as in joined files");
    OK(strcmp(values_in("note " MARK "a\n"), MARK "a") == 0,
       "a mark in a value is kept");

    PLAN(__test_counter);
    return 0;
}
