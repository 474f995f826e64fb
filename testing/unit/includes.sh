#!/bin/sh
# Usage: includes.sh MIRROR_DIRECTORY
#
# Fails if a layer of the core includes a later one or a feature, if features or headers
# include each other in a cycle, or if what runs on threads includes any of Net-SNMP.
set -eu
cd "$1"

layers='base model kernel netns request index mib stock .'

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

# "FILE INCLUDED FEATURE FEATURE": a feature is a folder with a feature.c, and "-" is the core.
edges=$(includes | awk -v features="$(find . -name feature.c -printf '%h/ ')" '
    function feature(file,    i) {
        for (i in folders)
            if (index("./" file, folders[i]) == 1)
                return folders[i]
        return "-"
    }
    BEGIN { split(features, folders) }
    { print $1, $2, feature($1), feature($2) }')

wrong=$(echo "$edges" | awk -v layers=" $layers " '
    function layer(file) { return index(layers, " " (sub("/.*", "", file) ? file : ".") " ") }
    function stands_alone(file) { return file ~ "^(base|model|kernel)/|/(read|opener)/" }
    function complain() { print $1 " includes " $2 }
    $3 == "-" && !layer($1) { print $1 " is in no layer and no feature"; next }
    $2 ~ "^/" {
        if (stands_alone($1) && $2 !~ "^/net-snmp/(.*config|library/btree).h$")
            complain()
        next
    }
    $3 == "-" && ($4 != "-" || layer($2) > layer($1)) { complain(); next }
    stands_alone($1) && !stands_alone($2) { complain() }')
if [ -n "$wrong" ]; then
    printf 'Includes must point one way (%s, then the features):\n%s\n' "$layers" "$wrong" >&2
    exit 1
fi
echo "$edges" | cut -d ' ' -f 1,2 | tsort >/dev/null
echo "$edges" | cut -d ' ' -f 3,4 | tsort >/dev/null
echo "The mirror's $(echo "$edges" | wc -l) includes point one way, with no cycle."
