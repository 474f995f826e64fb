#!/bin/sh
# Usage: includes.sh MIRROR_DIRECTORY
#
# Fails if a file includes one from a later folder, if headers include each other
# in a cycle, or if the folders that stand without Net-SNMP include any of it.
set -eu
cd "$1"

folders='base model kernel opener host netns index mib stock context .'
standalone='base model kernel opener host'

# "FILE INCLUDED" for each #include.  Ours are named from here, Net-SNMP's begin
# with a slash, and the system's are left out.
includes() {
    find . -name '*.[ch]' -printf '%P\n' | while read -r file; do
        sed -n 's/^ *# *include *\([<"]\)\([^>"]*\).*/\1 \2/p' "$file" | while read -r quote name; do
            path=$(dirname "$file")/$name
            case $name in netlink-mirror/*) path=${name#*/} ;; esac
            if [ -f "$path" ]; then
                echo "$file $(realpath --relative-to=. "$path")"
            elif [ "$quote" = '"' ] || [ "${name#*-snmp/}" != "$name" ]; then
                echo "$file /$name"
            fi
        done
    done
}

edges=$(includes)
wrong=$(echo "$edges" | awk -v folders=" $folders " -v standalone=" $standalone " '
    function place(list, file) {
        return index(list, " " (sub("/.*", "", file) ? file : ".") " ")
    }
    !place(folders, $1) { print $1 " is in no known folder" }
    $2 !~ "^/" && place(folders, $2) > place(folders, $1) { print $1 " includes " $2 }
    $2 ~ "^/" && place(standalone, $1) && $2 !~ "^/net-snmp/(.*config|library/btree).h$" {
        print $1 " includes " substr($2, 2)
    }')
if [ -n "$wrong" ]; then
    printf 'Includes must point one way (%s):\n%s\n' "$folders" "$wrong" >&2
    exit 1
fi
echo "$edges" | tsort >/dev/null
echo "The mirror's $(echo "$edges" | wc -l) includes point one way, with no cycle."
