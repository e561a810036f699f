#include "frontend/lower/bit_fields.hpp"

#include <algorithm>

#include "ir/constants.hpp"

namespace clkc::frontend {
namespace {

using ir::Op;

/// The share of a bit-field that one word holds.
struct Piece {
  const ir::Expr* word;
  unsigned in_word;
  unsigned in_value;
  unsigned width;
};

std::vector<Piece> pieces_of(ir::Builder& build, const ir::Expr* storage, Bits bits) {
  const bool is_array = storage->type->is_array();
  const unsigned word_bits = (is_array ? storage->type->element : storage->type)->bits();
  std::vector<Piece> pieces;
  for (unsigned done = 0; done < bits.width; done += pieces.back().width) {
    const unsigned bit = bits.offset + done;
    const ir::Expr* position = build.literal(build.types.i32(), bit / word_bits);
    pieces.push_back({is_array ? build.index(storage, position) : storage, bit % word_bits, done,
                      std::min(bits.width - done, word_bits - bit % word_bits)});
  }
  return pieces;
}

const ir::Type* working_type(ir::Builder& build, const ir::Expr* word, const ir::Type* value) {
  return word->type->size == 8 || value->size == 8 ? build.types.u64() : build.types.u32();
}

const ir::Expr* shift(ir::Builder& build, Op op, const ir::Expr* value, unsigned count) {
  return build.binary(op, value, build.literal(build.types.i32(), count));
}

const ir::Expr* mask(ir::Builder& build, const ir::Expr* value, std::uint64_t bits) {
  return build.binary(Op::bit_and, value, build.literal(value->type, bits));
}

}  // namespace

const ir::Expr* read_bits(ir::Builder& build, const ir::Expr* storage, Bits bits,
                          const ir::Type* type) {
  bits.width = std::min(bits.width, type->bits());
  const std::vector<Piece> pieces = pieces_of(build, storage, bits);
  const ir::Type* work = working_type(build, pieces.front().word, type);
  const ir::Expr* value = build.zero(work);
  for (const Piece& piece : pieces) {
    const ir::Expr* part =
        shift(build, Op::shift_right, build.cast(work, piece.word), piece.in_word);
    part = mask(build, part, ir::low_mask(piece.width));
    value = build.binary(Op::bit_or, value, shift(build, Op::shift_left, part, piece.in_value));
  }
  if (type->is_signed) {
    const unsigned spare = work->bits() - bits.width;
    value = build.cast(build.types.integer(work->size, true),
                       shift(build, Op::shift_left, value, spare));
    value = shift(build, Op::shift_right, value, spare);
  }
  return build.cast(type, value);
}

std::vector<std::pair<const ir::Expr*, const ir::Expr*>> write_bits(ir::Builder& build,
                                                                    const ir::Expr* storage,
                                                                    Bits bits,
                                                                    const ir::Expr* value) {
  bits.width = std::min(bits.width, value->type->bits());
  std::vector<std::pair<const ir::Expr*, const ir::Expr*>> words;
  for (const Piece& piece : pieces_of(build, storage, bits)) {
    const ir::Type* work = working_type(build, piece.word, value->type);
    const std::uint64_t ones = ir::low_mask(piece.width);
    const ir::Expr* part = shift(build, Op::shift_right, build.cast(work, value), piece.in_value);
    part = shift(build, Op::shift_left, mask(build, part, ones), piece.in_word);
    const ir::Expr* rest = mask(build, build.cast(work, piece.word), ~(ones << piece.in_word));
    words.emplace_back(piece.word,
                       build.cast(piece.word->type, build.binary(Op::bit_or, rest, part)));
  }
  return words;
}

}  // namespace clkc::frontend
