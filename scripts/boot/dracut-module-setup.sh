#!/bin/bash
# Puts the boot gate into the initramfs, once it is configured; see fhash-boot(7).

check() {
    [[ -e ${dracutsysrootdir-}/etc/fhash/boot.conf || -L ${dracutsysrootdir-}/etc/fhash/boot.conf ]]
}

depends() { echo base; }

install() {
    # Under systemd, only that module runs the hooks.
    if dracut_module_included systemd && ! dracut_module_included dracut-systemd; then
        dfatal "fhash: with systemd, the boot gate needs the module dracut-systemd"
        exit 1
    fi
    inst_multiple -o halt reboot poweroff
    # 51 follows the hook that mounts /usr.
    '/usr/share/fhash/boot-gate' pack "${dracutsysrootdir:-/}" "${initdir:?}/usr/lib/fhash" &&
        inst_multiple '/usr/bin/fhash' timeout sleep &&
        inst_hook pre-pivot 51 "${moddir:?}/fhash.sh" &&
        return
    # dracut ignores what this function returns, and would make an image without the gate.
    dfatal "fhash: cannot add the boot gate"
    exit 1
}
