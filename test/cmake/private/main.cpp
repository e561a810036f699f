#include <cstdio>

#if __cplusplus > 201402L || __has_include(<clk/clk.hpp>)
#error "the library has passed clk on"
#endif

int last_square(int count);

int main() { std::printf("%d\n", last_square(5)); }
