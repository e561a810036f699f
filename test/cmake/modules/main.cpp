#include <cstdio>

import sizes;

int last_square(int count);

int main() { std::printf("%d\n", last_square(size())); }
