# shellcheck shell=bash
# Shared by the scripts and by .ci/run, which source it from the repository's root.

tools=${TANGENCY_TOOLS:-$PWD/target/tools}
mkdir -p "$tools"

# Mesa complains on every start without it.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$tools}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Takes the command that runs tangency.
ensure_adapter() {
    local adapters
    adapters=$("$@" devices --json)
    [[ $adapters == *'"adapters":[]'* ]] || return 0

    echo "No GPU adapter found: installing software Vulkan (Mesa's lavapipe)."
    if command -v apt-get >/dev/null; then
        apt_install mesa-vulkan-drivers libvulkan1
    elif command -v dnf >/dev/null; then
        as_root dnf install -y mesa-vulkan-drivers vulkan-loader
    elif command -v pacman >/dev/null; then
        as_root pacman -S --needed --noconfirm vulkan-swrast vulkan-icd-loader
    else
        echo "No known package manager: install a GPU driver or lavapipe, and try again." >&2
        return 1
    fi
}

ensure_venv() {
    [ -x "$tools/venv/bin/pip" ] || python3 -m venv "$tools/venv"
}

# Leaves the packages of scripts/requirements.txt in $tools/venv.
ensure_python() {
    ensure_venv
    "$tools/venv/bin/pip" install -q -r scripts/requirements.txt
}

# The Python package has a lock file of its own, and so a folder of its own to build in.
package_target=$PWD/target/python

# Also builds that package's wheel in $tools/wheel, and installs it. Takes cargo's profile.
ensure_package() {
    ensure_python
    rm -rf "$tools/wheel"
    "$tools/venv/bin/maturin" build -q --profile "$1" --manifest-path python/Cargo.toml --target-dir "$package_target" \
        --interpreter "$tools/venv/bin/python" --out "$tools/wheel"
    "$tools/venv/bin/pip" install -q --force-reinstall --no-deps "$tools"/wheel/*.whl
}

# Runs rustc on a program that uses the library and bytemuck, so that nothing is built twice. It takes a
# file of cargo's JSON messages from a build of the library, and then rustc's arguments.
rustc_with_library() {
    local library bytemuck
    library=$(grep -o '[^"]*/deps/libtangency-[0-9a-f]*\.rmeta' "$1" | tail -1)
    bytemuck=$(grep -o '[^"]*/libbytemuck-[0-9a-f]*\.rlib' "$1" | tail -1)
    rustc --edition 2024 -L "dependency=${library%/*}" --extern "tangency=${library%.rmeta}.rlib" \
        --extern "bytemuck=$bytemuck" "${@:2}"
}
