/* HEADER ifXTable saves only the rows that were set */

#include "../support/netns_saving.h"

int
main(void)
{
    char            path[] = "/tmp/snmp-ifxtable-XXXXXX";
    int             rows;

    start_saving(path);
    rows = save_and_restore(path);
    OKF(rows == 0, ("%d untouched rows saved", rows));

    row(FIRST)->data.ifLinkUpDownTrapEnable = 2;
    row(FIRST + 1)->data.ifAlias[0] = 'a';
    row(FIRST + 1)->data.ifAlias_len = 1;
    rows = save_and_restore(path);
    OKF(rows == 2, ("%d rows saved once two are set", rows));
    OK(row(FIRST)->data.ifLinkUpDownTrapEnable == 2,
       "the trap switch is restored");
    OK(row(FIRST + 1)->data.ifAlias_len == 1, "and so is the alias");

    unlink(path);
    PLAN(__test_counter);
    return 0;
}
