#!/busybox sh
# shellcheck shell=sh
# The guest's first process: put a memory overlay on the host's read-only
# files, run /command there, and power off.  Any failure ends the guest.
set -e

/busybox mkdir -p /bin /host /memory /guest
/busybox --install -s /bin
export PATH=/bin

while read -r module options; do
    insmod "/modules/$module" ${options:+"$options"}
done </load-order

mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000 host /host
mount -t tmpfs tmpfs /memory
mkdir /memory/upper /memory/work
mount -t overlay -o lowerdir=/host,upperdir=/memory/upper,workdir=/memory/work overlay /guest
# Opening a file for writing copies it to the overlay's memory.
while read -r file; do
    : >>"/guest$file"
done </busy-files
mount -t proc proc /guest/proc
mount -t sysfs sysfs /guest/sys
mount -t devtmpfs devtmpfs /guest/dev
mount -t tmpfs tmpfs /guest/run
mkdir /guest/dev/shm
ln -s /proc/self/fd /guest/dev/fd
cp /busybox /command /guest/run

# Not chroot, under which the kernel refuses new user namespaces.
# The clock is put forward, since stock has no ipRouteTable for two minutes after boot.
# shellcheck disable=SC2016
exec switch_root /guest /run/busybox sh -c '
    /run/busybox ip link set lo up
    HOME=/run GUEST_SPARE_NIC=eth0 GUEST_SPARE_PHY=phy0 \
        /usr/bin/unshare --time --monotonic 120 --fork /bin/sh /run/command </dev/null
    printf "\nguest command exited with %d\n" $?
    /run/busybox poweroff -f'
