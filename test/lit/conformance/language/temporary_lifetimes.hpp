// Temporaries die at the end of the full expression unless a reference extends them.
#include <cstdint>

struct Token {
  std::uint64_t* log;
  unsigned id;
  Token(std::uint64_t& to, unsigned name) : log(&to), id(name) { *log = *log * 31 + id; }
  ~Token() { *log = *log * 37 + id; }
  Token next() const { return Token(*log, id + 1); }
};

inline std::uint64_t peek(const Token& token) { return *token.log; }

inline std::uint64_t run(std::uint32_t seed) {
  std::uint64_t log = 0;
  std::uint64_t seen = peek(Token(log, seed).next().next());
  {
    const Token& kept = Token(log, 5).next();
    Token&& also_kept = Token(log, seed % 9);
    also_kept.id += kept.id;
    if (seed % 2 && Token(log, 7).id < seed) log += 1000;
    seen += log;
  }
  return log * 131 + seen;
}
