/* Configuration files in a directory of the test's own, and what they log. */
#ifndef CONFIG_FILES_H
#define CONFIG_FILES_H

#include <net-snmp/net-snmp-config.h>
#include <net-snmp/net-snmp-includes.h>
#include <net-snmp/library/testing.h>

#include <unistd.h>

#define APPLICATION "test"

static char     directory[] = "/tmp/snmp-config-XXXXXX";
static char     logged[8192];

static int
note_message(int major, int minor, void *message, void *client)
{
    (void) major, (void) minor, (void) client;
    strlcat(logged, ((struct snmp_log_message *) message)->msg, sizeof(logged));
    return 0;
}

static const char *
path_of(const char *name)
{
    static char     path[128];

    snprintf(path, sizeof(path), "%s/%s", directory, name);
    return path;
}

static void
remove_directory(void)
{
    char            command[128];

    snprintf(command, sizeof(command), "rm -r %s", directory);
    NETSNMP_IGNORE_RESULT(system(command));
}

static void
write_file(const char *name, const char *text)
{
    FILE           *file;

    if (strstr(directory, "XXXXXX") && mkdtemp(directory))
        atexit(remove_directory);
    file = fopen(path_of(name), "w");
    if (!file) {
        puts("Bail out! cannot make a file");
        exit(1);
    }
    fputs(text, file);
    fclose(file);
}

/* Starts the library with this text as its persistent file. */
static void
start_with(const char *text)
{
    write_file(APPLICATION ".conf", text);
    setenv("MIBS", "", 1);
    setenv("SNMPCONFPATH", directory, 1);
    set_persistent_directory(directory);
    snmp_register_callback(SNMP_CALLBACK_LIBRARY, SNMP_CALLBACK_LOGGING,
                           note_message, NULL);
    snmp_enable_calllog();
    /* From 5.10 on, a handler takes only the priorities up to this one. */
    netsnmp_register_loghandler(NETSNMP_LOGHANDLER_CALLBACK, LOG_DEBUG)->pri_max = LOG_DEBUG;
    netsnmp_ds_set_string(NETSNMP_DS_LIBRARY_ID, NETSNMP_DS_LIB_APPTYPE,
                          APPLICATION);
    init_usm_conf(APPLICATION);
    init_snmp(APPLICATION);
}

#define HAS_ERROR(line) (strstr(logged, "line " #line ": Error") != NULL)

#endif /* CONFIG_FILES_H */
