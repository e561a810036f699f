// What the application and its plug-ins agree on.
#pragma once

#include <clk/clk.hpp>

/// Each plug-in exports this. It may return while its launches are still running.
extern "C" [[gnu::visibility("default")]] void apply_effect(clk::buffer<float>& sound);
