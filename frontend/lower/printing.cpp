// frontend/lower/printing.cpp: `print` and `format`, as one call of the runtime for each piece of the format.
#include "frontend/lower/body_lowerer.h"

namespace nx::front::lowering {

Operand BodyLowerer::lower_print(NodeId node) {
  const Format& format = program_.formats[facts(node).format()];
  std::span<const NodeId> nodes = tree().arguments(node);
  const bool is_stream = format.begin == RuntimeFunction::PrintBegin;
  const Operand target = is_stream ? Operand(word(format.descriptor)) : evaluate(nodes[0]);
  nodes = nodes.subspan(std::min<size_t>(nodes.size(), is_stream ? 1 : 2));
  std::vector<Place> values;
  for (const NodeId argument : nodes) values.push_back(hold(type_of(argument), evaluate(argument)));
  locate(tree().called_name(node));

  if (is_stream) {
    const Operand output = call_runtime(format.begin, {target});
    print_pieces(output, format.pieces, values);
    return call_runtime(RuntimeFunction::PrintEnd, {output});
  }
  const SourceTypeId output_pointer = types_.parameters(program_.instances[program_.runtime(format.begin)].type)[0];
  const Operand output(temporary(types_[output_pointer].element).address.pointer);
  if (format.append) {
    call_runtime(format.begin, {output, target, constant_operand(format.append)});
    print_pieces(output, format.pieces, values);
    return {};
  }
  call_runtime(format.begin, {output, target});
  print_pieces(output, format.pieces, values);
  const ValueId length = call_runtime(RuntimeFunction::FormatEnd, {output})[0];
  builder_->check(builder_->compare(Op::LeU, length, target[1]), TrapReason::Slice);
  return {target[0], length};
}

void BodyLowerer::print_pieces(const Operand& output, std::span<const FormatPiece> pieces,
                               std::span<const Place> values) {
  for (size_t i = 0; i < pieces.size(); i += 1 + pieces[i].payload_pieces) {
    const FormatPiece& piece = pieces[i];
    const Operand style(body().constant(kI64, piece.style));
    if (piece.payload_pieces > 0) {
      print_payload(output, pieces.subspan(i, 1 + piece.payload_pieces), values[piece.argument]);
    } else if (piece.function == RuntimeFunction::PutText) {
      call_runtime(piece.function, {output, constant_operand(piece.text)});
    } else if (piece.function == RuntimeFunction::PutPadding) {
      call_runtime(piece.function, {output, style});
    } else if (piece.function == RuntimeFunction::PutVariant) {
      const Operand number(builder_->resize(tag_of(values[piece.argument]), kI64, false));
      call_runtime(piece.function, {output, number, constant_operand(piece.text), style});
    } else {
      Operand value = read(values[piece.argument]);
      if (is_integer(body().type_of(value[0]))) {
        const TypeId wanted = piece.function == RuntimeFunction::PutChar ? kI8 : kI64;
        value = Operand(builder_->resize(value[0], wanted, piece.function == RuntimeFunction::PutSigned));
      }
      call_runtime(piece.function, {output, value, style});
    }
  }
}

void BodyLowerer::print_payload(const Operand& output, std::span<const FormatPiece> pieces, const Place& value) {
  const Variant& variant = types_.variants(value.type)[pieces[0].variant];
  const JoinId join = variables_.open();
  const BlockId other = body().add_block();
  go_on_if(is_between(tag_of(value), variant.number, variant.number), other);
  std::vector<Place> fields;
  for (const Field& field : types_.payload(variant)) fields.push_back(payload_of(value, field));
  call_runtime(RuntimeFunction::PutText, {output, constant_operand(pieces[0].text)});
  print_pieces(output, pieces.subspan(1), fields);
  arrive(join);
  variables_.rewind();
  enter(other);
  arrive(join);
  close_join();
}

}  // namespace nx::front::lowering
