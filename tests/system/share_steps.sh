#!/bin/bash
# The guest's init. It serves itself some file systems, and takes fhash through its writing commands
# on each. test_network_shares.py reads the lines that begin with "step".
# shellcheck disable=SC2094 # some steps hold open what fhash replaces
export PATH=/usr/sbin:/usr/bin LC_ALL=C.UTF-8

fhash() { /opt/ld.so --library-path /opt /opt/fhash "$@"; }

start_servers() {
    mount -t proc proc /proc
    mount -t sysfs sys /sys
    mount -t devtmpfs dev /dev
    ip link set lo up
    hostname localhost
    mkdir -p /srv/{smb,nfs} /mnt/{smb,smb2,nfs,exfat}
    printf '%s\n' '[global]' 'load printers = no' '[share]' 'path = /srv/smb' 'read only = no' \
        >/etc/samba/smb.conf
    printf 'dummy\ndummy\n' | smbpasswd -s -a root
    smbd
    for _ in {1..60}; do
        mount -t cifs //127.0.0.1/share /mnt/smb -o username=root,password=dummy && break
        sleep 1
    done
    # A connection of its own, as another computer has.
    mount -t cifs //127.0.0.1/share /mnt/smb2 -o username=root,password=dummy,nosharesock

    mount -t nfsd nfsd /proc/fs/nfsd
    exportfs -o rw,no_root_squash,fsid=0 127.0.0.1:/srv/nfs
    rpc.mountd -N 2 -N 3
    rpc.nfsd -N 3 --grace-time 10 --lease-time 10
    mount -t nfs4 127.0.0.1:/ /mnt/nfs

    mkfs.exfat /dev/nvme0n2
    mount -t exfat /dev/nvme0n2 /mnt/exfat
}

# An SMB client learns the server's times of a file that it has written only once its own expire.
settle() { sync && sleep 3; }
rot() {
    touch -r "$1" /tmp/mtime
    printf X | dd of="$1" conv=notrunc status=none
    touch -r /tmp/mtime "$1" && settle
}
records() { grep -q "\"$1\"" m.json && fhash verify m.json; }

sum() { fhash sum t -o m.json && records a; }
update() { echo b >t/b && fhash update m.json && records b; }
sum_again() { echo c >t/c && fhash sum t -o m.json --parity 5% && records c; }
update_while_open() { echo d >t/d && fhash update m.json 9<m.json && records d; }
update_while_open_elsewhere() {
    echo e >t/e && fhash update m.json 9<"${elsewhere:-.}/m.json" && records e
}
scrub() { fhash verify m.json --state state && fhash verify m.json --state state && [[ -s state ]]; }
repair() {
    rot t/a
    fhash verify m.json --state state
    (($? == 1)) && fhash repair m.json && cmp t/a /tmp/a && records a
}
repair_while_open() { rot t/a && fhash repair m.json 9<t/a && cmp t/a /tmp/a && records a; }
repair_manifest() { cp m.json /tmp && rot m.json && fhash repair m.json && cmp m.json /tmp/m.json; }
restore() { rm t/b && fhash repair m.json --restore missing && records b; }
move() {
    local words=(dedup t --apply move --to out)
    cp t/a t/a2 && settle || return
    # A share of this very machine could show one file twice.
    if [[ $kind != exfat ]]; then
        ! fhash "${words[@]}" && [[ -e t/a2 ]] || return
        words+=(--assume-separate)
    fi
    fhash "${words[@]}" && cmp out/t/a2 t/a && [[ ! -e t/a2 ]]
}
hard_links() { cp t/a t/a2 && fhash dedup t --apply hardlink && [[ t/a -ef t/a2 ]]; }
no_leftovers() { ! find . -name '*fhash-tmp*' | grep .; }

start_servers
head -c 100000 /dev/urandom >/tmp/a
for kind in smb nfs exfat; do
    mountpoint -q "/mnt/$kind" || continue
    cd "/mnt/$kind" || continue
    mkdir t && cp /tmp/a t
    elsewhere='' links=''
    [[ $kind == nfs ]] && links=hard_links # exFAT has none, and Samba links no file that is open
    [[ $kind == smb ]] && elsewhere=/mnt/smb2
    for step in sum update sum_again update_while_open update_while_open_elsewhere scrub repair \
        repair_while_open repair_manifest restore move $links no_leftovers; do
        if $step; then echo "step $kind $step ok"; else echo "step $kind $step FAILED: $(ls -Am)"; fi
    done
done 2>&1 | cat
echo o >/proc/sysrq-trigger
sleep 60
