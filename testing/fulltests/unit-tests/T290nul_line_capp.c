/* HEADER Zeros in a configuration file hide no later line */

#include "../support/config_files.h"

int
main(void)
{
    static const char text[] = "\0\0\0\ncreateUser u\n\0\0\0";
    FILE           *file;

    write_file("zeros", "");
    file = fopen(path_of("zeros"), "w");
    fwrite(text, 1, sizeof(text) - 1, file);
    fclose(file);
    start_with("includeFile zeros\n");
    OK(usm_get_userList(), "the line between them is read");

    PLAN(__test_counter);
    return 0;
}
