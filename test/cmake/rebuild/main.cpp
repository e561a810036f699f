void multiples();

int main() { multiples(); }
