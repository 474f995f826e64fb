#!/bin/sh
# Chooses between this package's agent and the distribution's. See snmpd-dense(8).
set -eu

share=/usr/share/snmpd-dense
keep=/etc/snmpd-dense/keep
run=/run/snmpd-dense
ours=/usr/lib/snmpd-dense/snmpd
theirs=/usr/sbin/snmpd
nsMirrorPackage=.1.3.6.1.4.1.8072.9999.1161.30

# shellcheck source=packaging/debian/versions.sh
. $share/versions.sh

# A doubt about the versions counts as being behind.
decide() {
    read -r base <$share/base
    installed=$(installed_source) || installed=
    if [ -n "$installed" ] && is_no_newer "$installed" "$base"; then
        state=1 agent=$ours
        why="current: snmpd-dense is built from $base, and the installed snmpd is $installed"
        return
    fi
    why="snmpd-dense is built from $base, but the installed snmpd is ${installed:=unknown}"
    if [ -e $keep ]; then
        state=3 agent=$ours
        why="kept: $why. It runs without that version's fixes, because $keep exists"
    else
        state=2 agent=$theirs
        why="fallback: $why. The distribution's agent runs until snmpd-dense is rebuilt"
    fi
}

# Both agents have the override directive, so either can report the choice.
choose() {
    mkdir -p $run
    chmod 755 $run
    ln -sfn $agent $run/snmpd
    printf 'SNMPD_DENSE_OPTIONS="%s %s %s"\n' \
        "'--override=$nsMirrorPackage.1.0 integer $state'" \
        "'--override=$nsMirrorPackage.2.0 octet_str $base'" \
        "'--override=$nsMirrorPackage.3.0 octet_str $installed'" >$run/environment
    # The journal takes the number for the line's priority.
    if [ $state = 1 ]; then echo "<6>$why"; else echo "<4>$why"; fi
}

status() {
    echo "$why"
    [ -d /run/systemd/system ] || return 0
    if ! systemctl show --property=ExecStart snmpd.service | grep -qF $run/snmpd; then
        echo "But snmpd.service is not switched over: its ExecStart= does not name $theirs."
    elif systemctl --quiet is-active snmpd.service && [ "$(readlink $run/snmpd)" != $agent ]; then
        echo "That takes effect with: systemctl restart snmpd"
    fi
}

case $* in
choose | status)
    decide
    "$1"
    ;;
*)
    echo "usage: snmpd-dense status|choose" >&2
    exit 2
    ;;
esac
