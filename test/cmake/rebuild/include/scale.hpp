#pragma once

#include "factor.hpp"

inline int scale(int value) { return factor * value; }
