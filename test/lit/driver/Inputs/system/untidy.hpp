#pragma once

#include <launches.hpp>

inline int ignoring(int unused) { return 0; }
