#!/bin/sh
# Usage: thread_symbols.sh OBJECT...
#
# Net-SNMP and the standard streams belong to the main thread.  Fails if the objects
# use anything that they do not define themselves, other than what is listed.
set -eu

allowed='
    mnl_.* pthread_.* sig(fill|empty)set
    malloc calloc realloc free malloc_trim qsort bsearch
    mem(chr|cmp|cpy|move|set) bcmp str(chr|cmp|ncmp|len|nlen|spn|str) (__isoc23_)?strtou?l
    htons ntohs socket setsockopt getsockopt send recvmsg ioctl poll eventfd(_read|_write)?
    open(at)?(64)? read readlinkat close opendir readdir(64)? dirfd closedir
    environ strcspn (__isoc23_)?strtoull
    fopen(64)? fdopen(dir)? setvbuf getline feof fclose snprintf (__isoc(99|23)_)?sscanf
    clock_gettime nanosleep sysconf syscall
    strchr mmap(64)? munmap statfs(64)? vfork prctl syscall getp?pid kill waitp?id
    pipe2 fcntl(64)? dup[23] execve setpgid sigaction write __libc_current_sigrtmin
    access strrchr vsnprintf stat(64)? gnu_dev_makedev exp
    socketpair sendmsg epoll_ctl epoll_(create1|ctl|wait) timerfd_(create|settime)
    stpcpy
    fsync fdatasync rename unlink fstat(64)? strtok_r strsep
    __errno_location __stack_chk_fail _GLOBAL_OFFSET_TABLE_ __tls_get_addr
'

defined=$(nm --defined-only --extern-only --just-symbols "$@")
used=$(nm --undefined-only --print-file-name "$@")
strays=$(echo "$used" | awk -v allowed="$(echo "$allowed" "$defined" | xargs | tr ' ' '|')" \
    '$NF !~ "^(" allowed ")$"')
if [ -n "$strays" ]; then
    printf 'A thread of the mirror may not use these:\n%s\n' "$strays" >&2
    exit 1
fi
echo "The $# objects that run on the mirror's threads use only the C library and libmnl."
