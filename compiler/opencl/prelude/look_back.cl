// How the queries' work-groups pass totals on. A word holds 32 bits of data under a tag, so that one
// load tells whether the data is there, and needs no fence. Groups use these at the same time only
// on devices whose aligned 64-bit loads and stores are whole.

//# clk_post_word_global
#define clk_post_word_global(p, word) (*(volatile global ulong*)(p) = (word))

//# clk_peek_word_global
#define clk_peek_word_global(p) (*(const volatile global ulong*)(p))

//# clk_await_word_global : clk_peek_word_global
// The data, once it is there. `seen` is what a peek gave.
static uint clk_await_word_global(const global ulong* p, ulong seen, uint tag) {
  while (seen >> 32 != tag) seen = clk_peek_word_global(p);
  return (uint)seen;
}
