#!/bin/sh
# A systemd generator: writes the drop-in that points snmpd.service at the chosen agent.
#
# A fixed drop-in could only replace the whole command line. This one repeats the line that
# is in effect, whether the distribution or the operator wrote it, and changes only the program.
set -eu
export LC_ALL=C

places="/etc /run /usr/local/lib /usr/lib"

# The unit and its drop-ins, as systemd reads them: of two files of one name, the first place's.
unit_text() {
    for place in $places; do
        for file in "$place"/systemd/system/snmpd.service "$place"/systemd/system/snmpd.service.d/*.conf; do
            if [ -e "$file" ]; then echo "${file#*/systemd/system/}/$file"; fi
        done
    done | awk -F // '!seen[$1]++ { print $1 "\t" "/" $2 }' | sort | cut -f 2 |
        while read -r file; do
            cat "$file"
            printf '\n\n'
        done
}

# Nothing, unless the line names snmpd itself: first, or after a wrapper such as "ip vrf exec".
command=$(unit_text | awk -v chosen=/run/snmpd-dense/snmpd '
    { sub(/[ \t\r]+$/, "") }
    /^[ \t]*[#;]/ { next }
    sub(/\\$/, " ") { begun = begun $0; next }
    { $0 = begun $0; begun = "" }
    sub(/^[ \t]*ExecStart[ \t]*=[ \t]*/, "") { line = $0 " " }
    END {
        if (!match(line, /^[-@+!]*("?(\/usr)?\/s?bin\/snmpd"?|snmpd)[ \t]/) &&
            !match(line, /^[^"\047]*[ \t](\/usr)?\/sbin\/snmpd[ \t]/))
            exit
        head = substr(line, 1, RLENGTH - 1)
        sub(/["\/a-z]+$/, chosen, head)
        print head substr(line, RLENGTH)
    }')
[ -n "$command" ] || exit 0

mkdir -p "$1/snmpd.service.d"
cat >"$1/snmpd.service.d/zz-snmpd-dense.conf" <<EOF
# Written by snmpd-dense-generator; see snmpd-dense(8).
[Service]
ExecStartPre=+/usr/sbin/snmpd-dense choose
EnvironmentFile=-/run/snmpd-dense/environment
ExecStart=
ExecStart=$command\$SNMPD_DENSE_OPTIONS
EOF
