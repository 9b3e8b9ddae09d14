# setup.sh: what quickstart, check and CI share. They source it, and it sets $root and $build.
#
# Invariant: nothing is installed without being named first, and sudo is used only for that.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${RF_BUILD:-$root/build}

is_installed() { [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | head -n 1)" = installed ]; }

apt_get() {
    local as_root=()
    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || { echo "Install them as root, then run this again." >&2 && exit 2; }
        as_root=(sudo)
    fi
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
}

update_lists() {
    [ -n "${updated:-}" ] || apt_get update || echo "Could not update every package list; going on." >&2
    updated=1
}

# Where there is no apt, CMake says what is missing.
install_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=()
    for package; do is_installed "$package" || missing+=("$package"); done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}"
    update_lists
    apt_get install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Sets $llvm to a version that is installed, or else to one that can be, in the order that CMake prefers.
choose_llvm() {
    local versions=(19 23 22 21 20 18 17 16 15 14)
    llvm=${versions[0]}
    command -v apt-get >/dev/null || return 0
    for llvm in "${versions[@]}"; do
        if is_installed "clang-$llvm" && is_installed "llvm-$llvm-dev"; then return; fi
    done
    echo "rf needs clang and LLVM's headers; looking for them"
    update_lists
    for llvm in "${versions[@]}"; do
        if apt-cache show "clang-$llvm" "llvm-$llvm-dev" 2>/dev/null | grep "^Package: clang-$llvm$" >/dev/null; then return; fi
    done
    echo "This system offers no clang from 14 to 23. See https://apt.llvm.org." >&2
    exit 2
}

install_build_packages() {
    choose_llvm
    install_packages cmake make g++ "clang-$llvm" "llvm-$llvm-dev"
}

# The tests ask thousands of questions of JSON, and Debian 12's jq takes six times as long as gojq to start.
install_test_packages() {
    local sanitizers=libclang-rt-$llvm-dev
    [ "$llvm" != 15 ] || sanitizers=libclang-common-15-dev
    install_packages libcmocka-dev "llvm-$llvm-tools" "$sanitizers" gojq git pkg-config \
        libgtest-dev catch2 doctest-dev libboost-test-dev check
}

# configure [CMAKE_ARGUMENT...]: quiet unless it fails.
configure() {
    local log
    log=$(cmake -S "$root" -B "$build" "$@" 2>&1) || { echo "$log" >&2 && exit 2; }
}
