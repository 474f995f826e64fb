/* HEADER An include line reads like any other */

#include "../support/config_files.h"

static int      times_read;

static void
count(const char *token, char *value)
{
    (void) token, (void) value;
    times_read++;
}

int
main(void)
{
    register_config_handler(APPLICATION, "count", count, NULL, NULL);
    write_file("two words", "count 1\n");
    start_with("includeFile two words\n"
               "includeFile two words \r\n"
               "includeFile two words # a comment\n"
               "includeFile \"two words\"\n"
               "IncludeFile two words\n");
    OKF(times_read == 5, ("%d of 5 lines read the file", times_read));

    PLAN(__test_counter);
    return 0;
}
