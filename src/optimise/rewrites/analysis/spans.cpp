#include "src/optimise/rewrites/analysis/spans.h"

namespace asctune {
namespace {

/// One burst of a copy, in bytes.
struct Span {
    Polynomial start;
    Polynomial bytes;
    std::vector<Polynomial> truths;

    [[nodiscard]] Polynomial end() const { return start + bytes; }
};

/// The fields of DataCopyParams or DataCopyExtParams, in bytes on the side of GM.
struct Bursts {
    Polynomial count;
    Polynomial bytes;
    Polynomial gap;
};

std::optional<Bursts> bursts_of(const Operation& copy) {
    if (!copy.is({"DataCopy", "DataCopyPad"}) || copy.arguments.size() < 3) return std::nullopt;
    const Value& amount = copy.arguments[2];
    const bool is_count = copy.instance->arguments()[2].type->kind != Type::Kind::library;
    if (amount.fields.empty() && copy.name == "DataCopy" && is_count)
        return Bursts{1, amount.number * size_of(copy.arguments[copy.is_load() ? 1 : 0].element), 0};
    // The parameters of copies that change the layout have more fields.
    if (!amount.fields.contains(".0") || !amount.fields.contains(".1") || amount.fields.contains(".5"))
        return std::nullopt;
    const int64_t unit = copy.name == "DataCopy" ? npu::kBlockBytes : 1;
    const auto gap = amount.fields.find(copy.is_load() ? ".2" : ".3");
    return Bursts{amount.fields.at(".0"), amount.fields.at(".1") * unit,
                  gap == amount.fields.end() ? 0 : gap->second * unit};
}

std::optional<Span> span_of(const Trace& trace, const Operation& operation, const Memory& memory) {
    const auto access =
        std::ranges::find(operation.accesses, memory, [](const Access& one) { return one.place.memory; });
    if (access == operation.accesses.end() || access->place.alternates() || access->place.element.empty())
        return std::nullopt;
    const Polynomial size = size_of(access->place.element);
    const auto bursts = operation.is({"GetValue", "SetValue"}) ? Bursts{1, size, 0} : bursts_of(operation);
    if (!bursts) return std::nullopt;
    Span span{access->place.number * size, bursts->bytes, trace.truths_at(operation)};
    if (bursts->count == 1) return span;
    const Polynomial burst = Polynomial::symbol("burst#", {{Provenance::Kind::iteration, operation.node}});
    span.start = span.start + burst * (bursts->bytes + bursts->gap);
    span.truths.push_back(Polynomial::applied("<", {burst, bursts->count}));
    return span;
}

/// Whether it stands for another value each time that `loop` goes round. The loops around that stand still.
bool moves(const Polynomial& symbol, const Loop* loop) {
    return std::ranges::any_of(symbol.origins(), [&](const Provenance& origin) {
        const bool is_outer =
            loop != nullptr && origin.node != loop->node && std::ranges::count(loop->path, origin.node) > 0;
        return (origin.kind == Provenance::Kind::iteration || origin.kind == Provenance::Kind::carried) && !is_outer;
    });
}

Span at_another_time(const Span& span, const Loop* loop) {
    const auto later = [&](const Polynomial& symbol) -> std::optional<Polynomial> {
        if (!moves(symbol, loop)) return symbol;
        if (!symbol.function().empty()) return std::nullopt;
        const Polynomial other = Polynomial::symbol(symbol.text() + "'", symbol.origins());
        return loop != nullptr && symbol == loop->iteration ? symbol + 1 + other : other;
    };
    Span moved{span.start.mapped(later), span.bytes.mapped(later)};
    for (const Polynomial& truth : span.truths) moved.truths.push_back(truth.mapped(later));
    return moved;
}

/// `span` without its steps of `pitch`, which leaves its place within a row.
Span within_row(Span span, const Polynomial& pitch, const Loop* loop) {
    for (const Polynomial& symbol : span.start.symbols()) {
        if (moves(symbol, loop) && span.start.factor_of(symbol) == pitch) span.start = span.start - symbol * pitch;
    }
    return span;
}

/// Sizes of a template's types are no part of what the host can test.
Polynomial in_elements(const Polynomial& bytes) {
    for (const Polynomial& symbol : bytes.symbols()) {
        if (const auto quotient = bytes.divided_by(symbol); quotient && symbol.text().starts_with("sizeof("))
            return *quotient;
    }
    return bytes;
}

bool are_apart(const Span& a, const Span& b, const Loop* loop, Proviso* proviso) {
    std::vector<Polynomial> truths = a.truths;
    truths.insert(truths.end(), b.truths.begin(), b.truths.end());
    const Facts facts(truths);
    const auto are_in_line = [&](const Span& one, const Span& other) {
        return facts.proves(other.start - one.end()) || facts.proves(one.start - other.end());
    };
    if (are_in_line(a, b)) return true;
    // Columns of a matrix interleave, and yet they never meet.
    for (const Polynomial& symbol : a.start.symbols()) {
        const Polynomial pitch = a.start.factor_of(symbol);
        if (!moves(symbol, loop) || pitch == 0 || moves(pitch, loop)) continue;
        const Span first = within_row(a, pitch, loop);
        const Span second = within_row(b, pitch, loop);
        const auto fits = [&](const Span& one) { return facts.proves(one.start) && facts.proves(pitch - one.end()); };
        if (fits(first) && fits(second) && are_in_line(first, second)) return true;
    }
    return proviso != nullptr && facts.proves(in_elements(b.start - a.end()), proviso);
}

}  // namespace

std::optional<Polynomial> bytes_of_copy(const Operation& copy) {
    const auto bursts = bursts_of(copy);
    return bursts && bursts->count == 1 ? std::optional(bursts->bytes) : std::nullopt;
}

std::optional<Polynomial> bytes_of(const Operation& operation, const Access& access) {
    Polynomial size = size_of(access.place.element);
    if (operation.is({"GetValue", "SetValue"})) return size;
    const bool reduces = operation.is({"ReduceSum", "ReduceMax", "ReduceMin"}) && operation.arguments.size() == 4;
    if (reduces && &access == operation.accesses.data()) return size;
    return reduces || operation.is_elementwise() ? operation.arguments.back().number * size : bytes_of_copy(operation);
}

bool are_apart(const Trace& trace, const Operation& a, const Operation& b, const Memory& memory, const Loop* loop,
               Proviso* proviso) {
    const auto first = span_of(trace, a, memory);
    const auto second = span_of(trace, b, memory);
    if (!first || !second) return false;
    const Span later = at_another_time(*second, loop);
    // A proof takes an unknown to be at least 0, but a launch has at least one block.
    const Polynomial gap = (later.start - first->end()).with(block_count(), Polynomial::symbol("other_blocks") + 1);
    return (later.start.depends_on(Provenance::Kind::block_count) && Facts().proves(gap)) ||
           are_apart(*first, later, loop, proviso);
}

}  // namespace asctune
