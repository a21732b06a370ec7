# shellcheck shell=bash
# What fhash needs from Debian or Ubuntu, and how the other scripts install it.

# shellcheck disable=SC2034 # the lists are for the scripts that source this one
build_libraries=(libcli11-dev libfmt-dev libspdlog-dev nlohmann-json3-dev libxxhash-dev
    libsodium-dev libutf8proc-dev liburing-dev zlib1g-dev libcap-dev libisal-dev libarchive-dev
    libexpat1-dev)
test_libraries=(libssl-dev catch2)
build_packages=(g++ cmake ninja-build "${build_libraries[@]}")
test_packages=("${test_libraries[@]}" python3-pytest)
# Emulators, peers and shells. Without one of these, the tests that use it are skipped.
optional_test_packages=(rhash hashdeep minisign
    fsverity jdupes xfsprogs btrfs-progs strace jq parallel attr acl libcap2-bin mandoc systemd
    zsh fish dpkg-dev file time python3-venv bindfs exfat-fuse exfatprogs ntfs-3g rsync
    b3sum xxhash lintian logrotate libarchive-tools zip zstd git git-lfs umoci rclone
    pkg-config libfuse3-dev fuse3 e2fsprogs)
if [[ $HOSTTYPE == x86_64 ]]; then
    build_packages+=(nasm)
    optional_test_packages+=(qemu-user bochs bochs-term bochsbios)
fi

say() { echo "${0##*/}: $*" >&2; }

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]; }

apt_get() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >&2
}

# Installs those of the named packages that are missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "this is not Debian or Ubuntu; assuming that you have the likes of: $*"
        return 0
    fi
    local package missing=()
    for package; do is_installed "$package" || missing+=("$package"); done
    ((${#missing[@]} > 0)) || return 0
    say "installing ${missing[*]}"
    if [[ -z ${package_lists_are_fresh-} ]]; then
        apt_get update || say "trying with the package lists as they are"
        package_lists_are_fresh=yes
    fi
    apt_get install -y --no-install-recommends "${missing[@]}"
}

install_optional_packages() {
    install_packages "$@" && return
    if ((EUID != 0)) && ! sudo -n true 2>/dev/null; then
        say "cannot install packages; the tests that need them will be skipped"
        return
    fi
    local package
    for package; do
        install_packages "$package" || say "no $package; the tests that need it will be skipped"
    done
}

# install_python_tools FOLDER REQUIREMENT...: from PyPI, into a virtual environment.
install_python_tools() {
    local folder=$1
    shift
    [[ $(cat "$folder/installed" 2>/dev/null) == "$*" ]] && return
    say "installing $* in $folder"
    python3 -m venv "$folder" &&
        "$folder/bin/pip" install -q --disable-pip-version-check "$@" &&
        echo "$*" >"$folder/installed"
}
