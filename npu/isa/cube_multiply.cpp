// The matrix product.
#include <fmt/core.h>

#include <cmath>

#include "npu/isa/compute.h"
#include "npu/isa/cube_instruction.h"
#include "npu/numerics/matrix.h"

namespace asctune::npu {
namespace {

using Kind = Product::Kind;
using Start = Product::Start;

constexpr int64_t kBlock = kBlockBytes;
constexpr int64_t kScaleGroup = 32;

/// Where one operand's elements lie. Both have a row for each row or column of the result, along K.
struct Factor {
    Factor(DType type, int64_t rows, int64_t depth)
        : type(type),
          rows(round_up(rows, kFractalRows)),
          depth(depth),
          per_block(8 * kBlock / bits_per_element(type)),
          blocks(ceil_div(depth, per_block)),
          block_step(this->rows * kBlock) {}

    [[nodiscard]] int64_t at(int64_t row, int64_t block) const {
        return index + row / kFractalRows * fractal_step + row % kFractalRows * kBlock + block * block_step;
    }
    [[nodiscard]] Lattice bytes() const {
        return {
            std::min(rows, kFractalRows) * kBlock, {blocks, block_step}, {ceil_div(rows, kFractalRows), fractal_step}};
    }
    [[nodiscard]] int64_t span() const { return at(rows - 1, blocks - 1) + kBlock - index; }

    DType type;
    int64_t rows;
    int64_t depth;
    int64_t per_block;
    int64_t blocks;
    int64_t block_step;
    int64_t fractal_step = kFractalBytes;
    int64_t index = 0;
    int64_t companion = 0;
};

/// An operand as floats, and for each row who first read undefined data in it, or null.
struct Unpacked {
    struct alignas(64) Line {
        std::array<float, kFractalRows> values;
    };
    std::vector<Line> storage;
    FloatMatrix matrix;
    std::vector<const Site*> undefined;

    void resize(int64_t rows, int64_t columns) {
        storage.resize(std::max<size_t>(storage.size(), rows * columns / kFractalRows));
        matrix = {storage.front().values.data(), rows, columns};
        undefined.assign(rows, nullptr);
    }
    void check(const Shadow& shadow, int64_t row, int64_t index, int64_t bytes) {
        if (undefined[row] == nullptr && shadow.any_undefined(index, bytes))
            undefined[row] = shadow.origin(index, Core::site());
    }
};

void unpack(const CubeMemory& memory, const Factor& factor, int64_t columns, Unpacked& into) {
    into.resize(round_up(factor.rows, kFractalRows), columns);
    const int64_t height = std::min(factor.rows, kFractalRows);
    alignas(64) std::array<float, 2 * kFractalBytes> fractal;  // NOLINT(*-member-init)
    for (int64_t row = 0; row < factor.rows; row += kFractalRows) {
        for (int64_t block = 0; block < factor.blocks; ++block) {
            widen(fractal.data(), memory.at(factor.at(row, block)), factor.type, height * kBlock);
            for (int64_t i = 0; i < height; ++i) {
                float* const to = into.matrix.row(row + i) + block * factor.per_block;
                for (int64_t j = 0; j < factor.per_block; j += 8)
                    std::memcpy(to + j, &fractal[i * factor.per_block + j], 8 * sizeof(float));
            }
        }
    }
    for (int64_t row = factor.rows; row < into.matrix.rows; ++row) {
        std::fill_n(into.matrix.row(row), columns, 0.0F);
        into.undefined[row] = Core::site();
    }
    if (!memory.shadow.any_undefined(factor.index, factor.span())) return;
    const int64_t row_bytes = ceil_div<int64_t>(factor.depth * bits_per_element(factor.type), 8);
    for (int64_t row = 0; row < factor.rows; ++row) {
        for (int64_t block = 0; block < factor.blocks; ++block)
            into.check(memory.shadow, row, factor.at(row, block), std::min(kBlock, row_bytes - block * kBlock));
    }
}

/// A block of scales holds two for each of 16 rows.
void apply_scales(const CubeMemory& memory, const Factor& factor, Unpacked& operand) {
    std::array<float, kBlock> scales{};
    int64_t at = factor.companion;
    for (int64_t row = 0; row < factor.rows; row += kFractalRows) {
        for (int64_t k = 0; k < factor.depth; k += 2 * kScaleGroup, at += kBlock) {
            widen(scales.data(), memory.at(at), DType::f8e8m0, kBlock);
            const bool undefined = memory.shadow.any_undefined(at, kBlock);
            for (int64_t i = 0; i < kBlock; ++i) {
                for (float& value : std::span(operand.matrix.row(row + i / 2) + k + i % 2 * kScaleGroup, kScaleGroup))
                    value *= scales[i];
                if (undefined) operand.check(memory.shadow, row + i / 2, at + i, 1);
            }
        }
    }
}

/// Each pair of elements stands for four, of which two bits each choose from the first and the last three.
void spread_sparse(const CubeMemory& memory, const Factor& factor, Unpacked& operand) {
    for (int64_t row = 0; row < factor.rows; ++row) {
        float* const values = operand.matrix.row(row);
        for (int64_t pair = ceil_div<int64_t>(factor.depth, 2); pair-- > 0;) {
            const int64_t at =
                factor.companion + (factor.at(row, 2 * pair / kBlock) - factor.index + 2 * pair % kBlock) / kIndexRatio;
            const uint64_t choice = load_bits(memory.at(at), 1) >> (pair % 2 * 4);
            std::array<float, 5> four{};
            four[choice & 3] += values[2 * pair];
            four[1 + (choice >> 2 & 3)] += values[2 * pair + 1];
            std::copy_n(four.begin(), 4, values + 4 * pair);
            operand.check(memory.shadow, row, at, 1);
        }
    }
}

void round_to_hf32(const Core& core, const FloatMatrix& matrix) {
    const uint32_t dropped = core.is_3510() ? 13 : 12;
    const bool to_zero = core.registers.cube.hf32_ties_to_zero;
    for (float& value : std::span(matrix.data, matrix.rows * matrix.columns)) {
        const auto bits = std::bit_cast<uint32_t>(value);
        const uint32_t rounded = bits + (1U << (dropped - 1)) - (to_zero ? 1 : 1 - (bits >> dropped & 1));
        if (std::isfinite(value)) value = std::bit_cast<float>(rounded >> dropped << dropped);
    }
}

void start_result(CubeMemory& memory, Start start, int64_t to, int64_t bias, int64_t rows, int64_t columns) {
    if (start == Start::zero) {
        std::memset(memory.at(to), 0, rows * columns * 4);
        return memory.shadow.define(to, rows * columns * 4);
    }
    for (int64_t i = 0; start == Start::bias && i < rows * columns / kFractalRows; ++i)
        memory.move(to + i * kResultRowBytes, bias + i / rows * kResultRowBytes, kResultRowBytes, Core::site());
}

void mark_undefined(Shadow& shadow, int64_t to, const Unpacked& left, const Unpacked& right) {
    const int64_t rows = left.matrix.rows;
    const auto index_of = [&](int64_t row, int64_t column) {
        return to + (column / kFractalRows * rows + row) * kResultRowBytes + column % kFractalRows * 4;
    };
    for (int64_t row = 0; row < rows; ++row) {
        for (int64_t column = 0; left.undefined[row] != nullptr && column < right.matrix.rows; column += kFractalRows)
            shadow.undefine(index_of(row, column), kResultRowBytes, left.undefined[row]);
    }
    for (int64_t column = 0; column < right.matrix.rows; ++column) {
        for (int64_t row = 0; right.undefined[column] != nullptr && row < rows; ++row)
            shadow.undefine(index_of(row, column), 4, right.undefined[column]);
    }
}

void compute_product(CubeInstruction& instruction, const Product& product, const std::array<Factor, 2>& factors,
                     int64_t to, int64_t bias) {
    const Core& core = instruction.core;
    CubeMemory& memory = instruction.memory;
    // Nothing here gives way to another core, so the cores of a thread can share these.
    thread_local std::array<Unpacked, 2> operands;
    // An odd number of lines in a row spreads a column over the host's cache.
    const int64_t columns = round_up(product.k, 4 * kFractalRows) + kFractalRows;
    for (size_t i = 0; i < 2; ++i) {
        unpack(memory, factors[i], columns, operands[i]);
        if (product.kind == Kind::scaled) apply_scales(memory, factors[i], operands[i]);
        if (product.left_type == DType::f32 && core.registers.cube.hf32) round_to_hf32(core, operands[i].matrix);
    }
    auto& [left, right] = operands;
    if (product.kind == Kind::sparse) spread_sparse(memory, factors[1], right);
    start_result(memory, product.start, to, bias, left.matrix.rows, right.matrix.rows);
    add_product(memory.at(to), product.dst_type == DType::i32, left.matrix, right.matrix, product.k);
    if (product.dst_type == DType::f32 && (core.registers.control & control::kKeepInfinities) == 0) {
        convert(memory.at(to), DType::f32, memory.at(to), DType::f32, left.matrix.rows * right.matrix.rows,
                {.saturate = true});
    }
    mark_undefined(memory.shadow, to, left, right);
}

bool check_product(Core& core, const char* name, const Product& product) {
    const CallTypes& taken = product.kind == Kind::scaled   ? legal::MmadMx
                             : product.kind == Kind::sparse ? legal::MmadWithSparse
                                                            : legal::Mmad;
    if (!check_type(core, name, product.left_type, taken)) return false;
    const TypeSet both = types(product.left_type, product.right_type);
    const DType result = is_integer(product.left_type) ? DType::i32 : DType::f32;
    if ((product.left_type != product.right_type && both != legal::kFloat8 && both != legal::kFloat4) ||
        product.dst_type != result) {
        core.fault(FindingKind::api_misuse,
                   fmt::format("{} cannot multiply {} by {} into {}", name, name_of(product.left_type),
                               name_of(product.right_type), name_of(product.dst_type)),
                   fmt::format("use operands of one type and a result of {}", name_of(result)));
        return false;
    }
    if (product.kind == Kind::scaled && product.left_is_vector) report_unsupported("MmadMx in GEMV mode");
    if (product.kind == Kind::scaled && product.k % (2 * kScaleGroup) != 0) {
        report_misuse("the k of MmadMx is not a multiple of 64", "pad both operands with zeros");
        return false;
    }
    return check_range(name, range::kProductSide, std::max({product.m, product.n, product.k}));
}

/// How much of the depth of one fractal of the result a cycle takes.
double depth_per_cycle(const Core& core, const Product& product) {
    const CubeUnit& unit = core.chip().cube;
    if (product.left_type != DType::f32) return unit.half_depth * 16 / bits_per_element(product.left_type);
    return core.registers.cube.hf32 ? unit.hf32_depth : unit.float_depth;
}

/// The cycles of the arithmetic alone.
double cycles_of(const Core& core, const Product& product, int64_t depth) {
    return static_cast<double>(ceil_div(product.m, kFractalRows) * ceil_div(product.n, kFractalRows)) *
           std::ceil(static_cast<double>(depth) / depth_per_cycle(core, product));
}

/// The same without the padding of fractals, which other tiles could avoid.
double necessary_cycles(const Core& core, const Product& product, int64_t depth) {
    return static_cast<double>(product.m * product.n * depth) / (kFractalRows * kFractalRows) /
           depth_per_cycle(core, product);
}

}  // namespace

void multiply(const char* name, const Product& product) {
    if (!runs_here(name, true) || product.m * product.n * product.k == 0 ||
        !check_product(Core::current(), name, product))
        return;
    CubeInstruction instruction(name, Pipe::cube);
    Core& core = instruction.core;
    std::array factors{Factor(product.left_type, product.m, product.k),
                       Factor(product.right_type, product.n,
                              product.kind == Kind::sparse ? ceil_div<int64_t>(product.k, 2) : product.k)};
    auto& [left, right] = factors;
    const Footprint result = Footprint::run(left.rows * right.rows * 4);
    if (product.left_is_vector) {
        left.rows = 1;
        left.block_step = kBlock;
    } else if (!core.is_3510()) {
        left.block_step = kFractalBytes;
        left.fractal_step = round_up(left.blocks, product.pads_k && left.type == DType::f32 ? 2 : 1) * kFractalBytes;
    }
    const double cycles = cycles_of(core, product, right.depth);
    if (product.unit_flag != UnitFlag::none) instruction.await_units(product.dst, result, false, cycles);
    left.index = instruction.reads(Space::l0a, product.left, left.bytes(), "left operand");
    right.index = instruction.reads(Space::l0b, product.right, right.bytes(), "right operand");
    const int64_t bias =
        product.start == Start::bias ? instruction.reads(Space::bias, product.bias, {product.n * 4}, "bias") : 0;
    const int64_t to = instruction.writes(Space::l0c, product.dst, {result.length});
    const int64_t ratio = product.kind == Kind::sparse ? kIndexRatio : kScaleRatio;
    const auto read_companion = [&](const Ref& operand, const Lattice& bytes) {
        int64_t end = 0;
        bytes.for_each_footprint([&](const Footprint& part) { end = std::max(end, part.end()); });
        instruction.touch_companion(operand, ratio, Footprint::run(end / ratio), false);
    };
    if (product.kind == Kind::scaled) read_companion(product.left, left.bytes());
    if (product.kind == Kind::scaled || product.kind == Kind::sparse) read_companion(product.right, right.bytes());
    if (instruction.computes()) {
        left.companion = CubeMemory::companion_of(core.offset_of(product.left.address), ratio);
        right.companion = CubeMemory::companion_of(core.offset_of(product.right.address), ratio);
        compute_product(instruction, product, factors, to, bias);
    }
    core.run().arithmetic_cycles += necessary_cycles(core, product, right.depth);
    instruction.issue(Event{.busy = static_cast<float>(cycles + core.chip().cube.multiply_cycles)});
    if (product.unit_flag == UnitFlag::last) instruction.pass_units(product.dst, result, true, cycles);
    // A product of this many whole fractals has written its first before the next product reads it; smaller ones need
    // a barrier.
    constexpr int64_t kSelfOrdering = 10;
    if ((product.m / kFractalRows) * (product.n / kFractalRows) >= kSelfOrdering) {
        Signal done = core.signal(Pipe::cube);
        done.events = 0;
        core.wait(Pipe::cube, done, name);
    }
}

}  // namespace asctune::npu
