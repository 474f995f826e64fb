/* HEADER Characters that only look like syntax are reported */

#include "../support/config_files.h"

int
main(void)
{
    start_with("createUser a SHA \xe2\x80\x9cpassphrase\xe2\x80\x9d\n"
               "createUser b\xc2\xa0SHA\xc2\xa0passphrase\n"
               "engineBoots = 7\n"
               "createUser c SHA \"\xe2\x80\x9cpass\xc2\xa0phrase\"\n");
    OK(strstr(logged, "line 1: Warning: a curly"), "curly quotation marks");
    OK(strstr(logged, "line 2: Warning: a no-break"), "a no-break space");
    OK(strstr(logged, "line 3: Warning: the ="), "an equals sign");
    OK(!strstr(logged, "line 4"), "within quotes they are meant");

    PLAN(__test_counter);
    return 0;
}
