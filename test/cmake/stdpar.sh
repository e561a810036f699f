#!/usr/bin/env bash
# An installed STDPAR launches a standard algorithm, also with <execution> in a precompiled header.
source "$(dirname "$0")/common.sh"
set_up stdpar

succeeds configure -G Ninja
succeeds build
prints 42 build/app
CLK_PROFILE=1 succeeds build/app
said "std::for_each"
