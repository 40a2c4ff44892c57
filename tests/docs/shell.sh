# shellcheck shell=bash
# Comes before each example. The PATH holds only programs that work on local files, so an example
# that calls any other fails until that program is given a meaning here.

set -Eeuo pipefail
trap 'echo "failed: $BASH_COMMAND" >&2' ERR

real() { PATH=$REAL_PATH command "$@"; }

# Whatever it is asked for, it reaches only the test's gateway. It fails on an error that the
# example does not announce.
curl() {
    local status
    real curl --connect-to "::$GATEWAY" --write-out '%{stderr}%{http_code}' --silent "$@" 2>status || return
    status=$(<status)
    [[ $status == 2* || $status == "${HELD:-}" ]] && return
    echo "curl $* gave $status" >&2
    return 1
}

# Commands that work on files are run. The rest never end, or need another machine.
cloche() {
    case "$1 ${2:-}" in
    policy\ * | audit\ * | keys\ * | crds\ * | completions\ *) real cloche "$@" ;;
    *) parse "$@" ;;
    esac
}

# A log filter that cannot be read stops the binary as soon as its arguments and variables are parsed.
parse() {
    local said
    if real cloche --log = crds &>/dev/null; then
        echo "that filter is accepted now, so the command would really run" >&2
        return 1
    fi
    said=$(real cloche --log = "$@" 2>&1 </dev/null) || true
    [[ $said == *"--log cannot be read"* ]] && return
    echo "cloche $* said: $said" >&2
    return 1
}

# For a program that starts Cloche by what follows `--`.
parse_after_dashes() {
    while (($#)) && [[ $1 != -- ]]; do shift; done
    (($#)) || return 0
    shift
    [[ $1 != cloche ]] || shift
    parse "$@"
}

# For a program that starts Cloche from a package, which tests/packages/run does for real.
from_package() {
    while [[ $1 != cloche ]]; do shift; done
    parse "${@:2}"
}

helm() { real helm "$@" "$([[ $1 == uninstall ]] && echo --dry-run || echo --dry-run=server)"; }

# The API server has no node, so nothing gets ready, and there is no container to enter.
kubectl() {
    case "$*" in
    get\ * | *create\ token\ *) real kubectl "$@" ;;
    wait\ *) { real kubectl "$@" --timeout 0 2>&1 || true; } | grep 'condition not met\|timed out waiting' ;;
    exec\ *) real kubectl get "${@:2:3}" && parse_after_dashes "$@" ;;
    port-forward\ *) real kubectl get "${@:2:3}" -o 'jsonpath={.spec.ports[*].port}' | grep -w "$5" ;;
    *) real kubectl "$@" --dry-run=server ;;
    esac
}

# Not run: these build for minutes, or need a container engine. The files that they name must exist.
names_files() {
    while (($#)); do
        case $1 in -f | --config | --path) [[ -e $REPOSITORY/$2 ]] || return ;; esac
        shift
    done
}
docker() { names_files "$@"; }
kind() { names_files "$@"; }
cargo() { if [[ $1 == run ]]; then parse_after_dashes "$@"; else names_files "$@"; fi; }

# Not run: these are applications with a window or an account.
claude() { parse_after_dashes "$@"; }
google-chrome() { :; }

# Not run: these download packages and browsers, or need them. The gateway's tests run exported
# scripts and open traces, with the installed Playwright.
pip() { :; }
npm() { :; }
npx() { if [[ $* == *" cloche "* ]]; then from_package "$@"; else [[ ${*: -1} != *.* || -s ${*: -1} ]]; fi; }
uvx() { from_package "$@"; }
playwright() { :; }
python() { real python3 -m py_compile "$1"; }

# Not run: the repository's own scripts are this suite, or take minutes. They must exist.
for script in $SCRIPTS; do eval "$script() { :; }"; done
