#!/bin/sh
# Usage: statics.sh OBJECT...
#
# State lives in instances.  Fails if an object has a variable that can be
# written; .data.rel.ro holds constants that contain pointers.  A thread's running_job
# is no state: it is an argument of the job that is running.  The host's root is settled
# before there is an instance.
set -eu

symbols=$(nm --defined-only --format=sysv --print-file-name "$@")
writable=$(echo "$symbols" | awk -F '|' \
    '$NF ~ /^(\.[ts]?(data|bss)|\*COM\*)/ && $NF !~ /^\.data\.rel\.ro/ &&
    $1 !~ /(workers\.o:running_job|proc\.o:netsnmp_mirror_host_root) *$/ { print $1 }')
if [ -n "$writable" ]; then
    printf 'Below the entry point nothing may be a writable static:\n%s\n' "$writable" >&2
    exit 1
fi
echo "The $# objects below the mirror's entry point have no writable static."
