# shellcheck shell=bash
# Sourced by the scripts beside it. Puts what install-tools installed on the PATH.

TOOLS=${CLOCHE_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/cloche/tools}
export PATH=$TOOLS/bin:$TOOLS/links:$PATH

need() {
    local tool
    for tool; do
        command -v "$tool" >/dev/null && continue
        echo "$tool is missing. Install the test tools with: tests/cluster/install-tools" >&2
        exit 1
    done
}

need_micromamba() { need micromamba; }

# Retries a command for about five minutes.
await() {
    local deadline=$((SECONDS + 300))
    until "$@" >/dev/null 2>&1; do
        if ((SECONDS > deadline)); then
            echo "gave up waiting for: $*" >&2
            return 1
        fi
        sleep 0.3
    done
}
