# shellcheck shell=bash
# Sourced with $root set to the checkout. Says where tests/install puts things.

TARGET=${CARGO_TARGET_DIR:-target}
[[ $TARGET = /* ]] || TARGET=${root:?}/$TARGET
# shellcheck disable=SC2034
VENV=$TARGET/python

TOOLS=${CLOCHE_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/cloche/tools}
# Node and micromamba, where the machine has none that will do. The rest of $TOOLS stays off the
# PATH, since it would hide the system's openssl and curl.
export PATH=$TOOLS/links:$PATH
