#!/bin/sh
# Sourced in the initramfs when / and /usr are mounted; see fhash-boot(7).

# The root is entered as soon as this hook ends, however it ends. Even dracut's `die` only asks
# systemd to halt, and returns.
if ! /usr/lib/fhash/boot-gate check "${NEWROOT:-/sysroot}" /proc/cmdline /run/initramfs/fhash.log; then
    ! command -v plymouth >/dev/null || plymouth quit
    echo "fhash: the root is not entered" >&2
    sleep 3 # for the journal to bring the report to the console
    case $(getarg rd.emergency=) in
        reboot) reboot -f ;;
        poweroff) poweroff -f ;;
        *) halt -f ;;
    esac
    while :; do sleep 3600; done
fi
