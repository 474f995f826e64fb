#!/bin/sh
# Usage: exports.sh BUILT_TREE
#
# The mirror exports only what snmpd calls; the B+-tree is a public interface.
set -eu

# Usage: expect LIBRARY PATTERN SYMBOL...
expect() {
    library=$1 pattern=$2
    shift 2
    found=$(nm --dynamic --defined-only --just-symbols "$library" | grep -E "$pattern" | sort | xargs)
    wanted=$(printf '%s\n' "$@" | sort | xargs)
    if [ "$found" != "$wanted" ]; then
        printf '%s exports\n  %s\nbut should export\n  %s\n' "$library" "$found" "$wanted" >&2
        exit 1
    fi
}

expect "$1/agent/.libs/libnetsnmpmibs.so" mirror netsnmp_mirror_main_loop
expect "$1/snmplib/.libs/libnetsnmp.so" '^netsnmp_btree_' \
    netsnmp_btree_create netsnmp_btree_free netsnmp_btree_size netsnmp_btree_find \
    netsnmp_btree_insert netsnmp_btree_remove netsnmp_btree_seek netsnmp_btree_next \
    netsnmp_btree_put netsnmp_btree_clear
echo "The libraries export the B+-tree and the mirror's entry point."
