/* HEADER A save that runs out of room leaves the old file */

#include "../support/config_files.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>

static const char *
saved_text(void)
{
    static char     text[4096];
    FILE           *file = fopen(path_of(APPLICATION ".conf"), "r");

    text[file ? fread(text, 1, sizeof(text) - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
    return text;
}

int
main(void)
{
    struct rlimit   usual, small;

    start_with("engineBoots 7\n");
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    small = usual;
    small.rlim_cur = 100;

    setrlimit(RLIMIT_FSIZE, &small);
    snmp_store(APPLICATION);
    setrlimit(RLIMIT_FSIZE, &usual);
    OK(strcmp(saved_text(), "engineBoots 7\n") == 0, "the old file is whole");
    OK(strstr(logged, strerror(EFBIG)), "the log says why");

    snmp_store(APPLICATION);
    OK(strstr(saved_text(), "\noldEngineID 0x"), "the next save happens");
    OK(!strstr(saved_text(), "engineBoots 7"), "it replaces the old file");

    PLAN(__test_counter);
    return 0;
}
