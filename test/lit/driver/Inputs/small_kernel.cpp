#include <clk/buffer.hpp>
#include <clk/launch.hpp>

#ifdef PRAGMA
_Pragma(PRAGMA)
#endif

    void launch(const clk::buffer<float>& out, const clk::buffer<char>& text) {
  clk::parallel_for(1, [=](int i) { out[i] = out[i] * text[i] + 1; });
}
