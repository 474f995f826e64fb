/* HEADER An unclosed quotation mark is reported */

#include "../support/config_files.h"

int
main(void)
{
    start_with("createUser a SHA \"two words\n"
               "createUser b SHA \"two words\"\n"
               "createUser c SHA isn't_quoted\n");
    OK(HAS_ERROR(1), "the open mark is an error");
    OK(!HAS_ERROR(2) && !HAS_ERROR(3), "the other lines are none");

    PLAN(__test_counter);
    return 0;
}
