#include "src/optimise/generate/schedule/threads.h"

#include "src/optimise/generate/graph/polynomial.h"

namespace asctune::generator {
namespace {

/// An axis along which most of the work stays the same, such as the channels of a resampled image.
std::optional<Expr> axis_that_shares_work(const Nest& nest, const npu::Chip& chip, const Assumptions& assumptions) {
    Exprs work = in_order(roots_of(nest.stores), std::not_fn(&Expr::is_uniform));
    std::erase_if(work, [](Expr each) { return each.is_uniform() || each.is(Op::axis); });
    const int64_t items = assumptions.example_of(product_of_extents(nest.parallel));
    std::optional<Expr> best;
    auto least = static_cast<std::ptrdiff_t>(work.size() * 2 / 3);
    for (const Expr axis : std::span(nest.parallel).first(std::max<size_t>(nest.parallel.size(), 1) - 1)) {
        const auto varying = std::ranges::count_if(work, [&](Expr each) { return each.depends_on(axis); });
        const int64_t extent = assumptions.example_of(extent_of(axis));
        if (varying >= least || extent < 4 || items / extent < threads_on(chip) / 4) continue;
        best = axis;
        least = varying;
    }
    return best;
}

}  // namespace

int threads_on(const npu::Chip& chip) {
    return static_cast<int>(chip.vector_cores) * (chip.arch == npu::Arch::dav3510 ? 1024 : 64);
}

bool adds_atomically(const Store& store, npu::Arch arch) {
    return store.combine == Op::add && arch == npu::Arch::dav3510;
}

ThreadProgram thread_program(const Nest& nest, const npu::Chip& chip, const Assumptions& assumptions) {
    ThreadProgram program{nest.stores, nest.parallel};
    const Store& first = nest.stores.front();
    if (first.combine && !adds_atomically(first, chip.arch)) {
        // One thread takes all the elements that may meet, in their order.
        const std::map<Expr, Expr> parts = linear_parts(first.offset);
        std::erase_if(program.parallel, [&](Expr axis) { return !parts.contains(axis); });
    } else if (!nest.folded && !first.scatters && chip.arch == npu::Arch::dav3510) {
        if (const std::optional<Expr> axis = axis_that_shares_work(nest, chip, assumptions))
            std::erase(program.parallel, *axis);
    }
    return program;
}

}  // namespace asctune::generator
