// Instructions on a running core: accuracy, masks and strides, and shared bandwidth.
#include <rapidcheck.h>

#include <cmath>

#include "npu/abi/copy.h"
#include "npu/abi/vector.h"
#include "npu/numerics/float16.h"
#include "tests/npu/device_test.h"

namespace asctune::npu {
namespace {

Operand vector_at(const Ref& at, DType type, uint32_t block_stride = 1, uint32_t repeat_stride = 8) {
    return {Operand::Kind::vector, type, block_stride, repeat_stride, at};
}

struct Function {
    const char* name;
    Op op;
    double (*exact)(double);
    int most_ulps = 1;
};

std::ostream& operator<<(std::ostream& stream, const Function& function) { return stream << function.name; }

class Accuracy : public DeviceTest, public testing::WithParamInterface<Function> {
protected:
    /// `Bits` holds the type's patterns. `exact` rounds the function's true value for one of them.
    template <typename Bits, typename Exact>
    void expect_close(DType type, const std::vector<Bits>& inputs, Bits infinity, Exact exact) {
        std::vector<Bits> results(inputs.size());
        launch([&] {
            const Operand values = vector_at(place(0, inputs), type);
            elementwise("call", GetParam().op, values, values, {}, {.low = inputs.size()},
                        {.keep_subnormals = true, .precise = true});
            fetch(0, results);
        });
        constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
        const auto rank = [](Bits bits) { return bits >= kSign ? int64_t{kSign} - bits : int64_t{bits}; };
        for (size_t i = 0; i < inputs.size(); ++i) {
            const int64_t actual = rank(results[i]);
            const int64_t expected = rank(exact(inputs[i]));
            if (std::abs(actual) > infinity && std::abs(expected) > infinity) continue;
            ASSERT_LE(std::abs(actual - expected), GetParam().most_ulps) << "input 0x" << std::hex << inputs[i];
        }
        EXPECT_THAT(record.findings, testing::IsEmpty());
    }
};

TEST_P(Accuracy, EveryHalf) {
    std::vector<uint16_t> inputs(1 << 16);
    std::iota(inputs.begin(), inputs.end(), 0);
    expect_close<uint16_t>(DType::f16, inputs, 0x7c00,
                           [](uint16_t bits) { return double_to_half(GetParam().exact(half_to_float(bits))); });
}

TEST_P(Accuracy, FloatsOfEveryMagnitude) {
    std::vector<uint32_t> inputs{0, 0x80000000, 0x7f800000, 0xff800000};
    std::mt19937 random(1);
    while (inputs.size() < 50'000) inputs.push_back(random());
    expect_close<uint32_t>(DType::f32, inputs, 0x7f800000, [](uint32_t bits) {
        return std::bit_cast<uint32_t>(static_cast<float>(GetParam().exact(std::bit_cast<float>(bits))));
    });
}

INSTANTIATE_TEST_SUITE_P(Functions, Accuracy,
                         testing::Values(Function{"exp", Op::exp, std::exp}, Function{"ln", Op::ln, std::log},
                                         Function{"log2", Op::log2, std::log2},
                                         Function{"sqrt", Op::sqrt, std::sqrt, 0},
                                         Function{"rsqrt", Op::rsqrt, [](double x) { return 1 / std::sqrt(x); }},
                                         Function{"reciprocal", Op::reciprocal, [](double x) { return 1 / x; }, 0},
                                         Function{"rint", Op::rint, std::nearbyint, 0},
                                         Function{"round", Op::round, std::round, 0},
                                         Function{"sin", Op::sin, std::sin}, Function{"tanh", Op::tanh, std::tanh},
                                         Function{"erf", Op::erf, std::erf}),
                         testing::PrintToStringParamName());

struct Strides {
    uint32_t block = *rc::gen::inRange(0U, 4U);
    uint32_t repeat = *rc::gen::inRange(0U, 20U);

    [[nodiscard]] size_t index(size_t of_repeat, size_t lane) const {
        return (of_repeat * repeat + lane / 8 * block) * 8 + lane % 8;
    }
};

Extent any_extent() {
    using Kind = Extent::Kind;
    const Kind kind = *rc::gen::element(Kind::lanes, Kind::bits, Kind::strided_count);
    const uint64_t low = kind == Kind::bits ? *rc::gen::resize(100, rc::gen::arbitrary<uint64_t>())
                                            : *rc::gen::inRange(1, kind == Kind::lanes ? 65 : 400);
    return {kind, low, 0, kind == Kind::strided_count ? static_cast<int64_t>(low + 63) / 64 : *rc::gen::inRange(0, 7)};
}

bool takes_part(const Extent& extent, size_t repeat, size_t lane) {
    if (extent.kind == Extent::Kind::bits) return (extent.low >> lane & 1) != 0;
    return lane + (extent.kind == Extent::Kind::lanes ? 0 : repeat * 64) < extent.low;
}

TEST_F(DeviceTest, MasksRepeatsAndStridesFollowAPlainLoop) {
    constexpr int64_t kBytes = 8192;
    std::vector<int32_t> source(kBytes / 4);
    std::iota(source.begin(), source.end(), 1);
    EXPECT_TRUE(rc::check([&] {
        const Strides a;
        const Strides b;
        Strides to;
        to.block = std::max(to.block, 1U);
        const Extent extent = any_extent();
        std::vector<int32_t> expected(source.size(), -1);
        std::vector<int32_t> actual = expected;
        for (size_t repeat = 0; repeat < static_cast<size_t>(extent.repeats); ++repeat) {
            for (size_t lane = 0; lane < 64; ++lane) {
                if (!takes_part(extent, repeat, lane)) continue;
                expected[to.index(repeat, lane)] = source[a.index(repeat, lane)] * source[b.index(repeat, lane)];
            }
        }
        launch([&] {
            const Ref from = place(0, source);
            elementwise("Mul", Op::mul, vector_at(place(kBytes, actual), DType::i32, to.block, to.repeat),
                        vector_at(from, DType::i32, a.block, a.repeat), vector_at(from, DType::i32, b.block, b.repeat),
                        extent);
            fetch(kBytes, actual);
        });
        RC_ASSERT(actual == expected && record.findings.empty());
    }));
}

TEST_F(DeviceTest, ArithmeticKeepsNoPayloadOfANaN) {
    std::vector<uint16_t> bits = {0x7f80, 0xfe01, 0x3c00};
    launch([&] {
        const Operand values = vector_at(place(0, bits), DType::f16);
        const Operand one{.kind = Operand::Kind::immediate, .type = DType::f16, .bits = 0x3c00};
        elementwise("Muls", Op::mul, values, values, one, {.low = bits.size()});
        fetch(0, bits);
    });
    EXPECT_THAT(bits, testing::ElementsAre(0x7fff, 0x7fff, 0x3c00));
}

TEST_F(DeviceTest, CoresShareTheBandwidthOfMemory) {
    constexpr uint64_t kTile = 64 << 10;
    constexpr uint64_t kTiles = 8;
    const uint32_t cores = device.chip().vector_cores;
    const Ref input = raw(device.allocate(cores * kTiles * kTile, nullptr));
    for (const uint32_t blocks : {1U, 2U, cores}) {
        launch(
            [&] {
                const uint64_t first = Core::current().block() * kTiles;
                for (uint64_t tile = first; tile < first + kTiles; ++tile)
                    copy_in("DataCopy", {.src = input + static_cast<int64_t>(tile * kTile), .length = kTile});
            },
            blocks);
    }
    ASSERT_THAT(record.findings, testing::IsEmpty());
    const double alone_us = record.launches[0].aiv_us;
    EXPECT_LT(record.launches[1].aiv_us, 1.2 * alone_us);
    EXPECT_GT(record.launches[2].aiv_us, 1.5 * alone_us);
    EXPECT_GE(record.launches[2].task_us, record.launches[2].memory_floor_us);
}

}  // namespace
}  // namespace asctune::npu
