#!/usr/bin/env bash
# private.sh [CMAKE_OPTION...]: a library keeps clk to itself. Its flags come in a response file.
source "$(dirname "$0")/common.sh"
set_up private

CMAKE_NINJA_FORCE_RESPONSE_FILE=1 succeeds configure -G Ninja "$@"
succeeds build
prints 16 build/app
