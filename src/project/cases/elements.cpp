#include "src/project/cases/elements.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "npu/numerics/float16.h"
#include "src/support/error.h"

namespace asctune {
namespace {

constexpr size_t kBufferBytes = size_t{256} << 10;

template <typename T>
struct Plain {
    using Stored = T;
    static constexpr double kLowest = static_cast<double>(std::numeric_limits<T>::lowest());
    /// The largest 64-bit integers round up as doubles, out of their own range.
    static constexpr double kLargest = static_cast<double>(std::numeric_limits<T>::max()) *
                                       (std::is_integral_v<T> && sizeof(T) == 8 ? 1 - 0x1p-53 : 1);
    static double widen(T value) { return static_cast<double>(value); }
    static T narrow(double value) {
        if constexpr (std::is_integral_v<T>) {
            value = std::isnan(value) ? 0 : std::clamp(std::nearbyint(value), kLowest, kLargest);
        }
        return static_cast<T>(value);
    }
};

struct Boolean : Plain<uint8_t> {
    static constexpr double kLargest = 1;
};

struct Half {
    using Stored = uint16_t;
    static constexpr double kLargest = 65504;
    static constexpr double kLowest = -kLargest;
    static double widen(uint16_t bits) { return npu::half_to_float(bits); }
    static uint16_t narrow(double value) { return npu::double_to_half(value); }
};

struct Bfloat16 {
    using Stored = uint16_t;
    static constexpr double kLargest = 0x1.fep127;
    static constexpr double kLowest = -kLargest;
    static double widen(uint16_t bits) { return npu::bf16_to_float(bits); }
    static uint16_t narrow(double value) { return npu::double_to_bf16(value); }
};

template <typename Use>
auto with_format(DType type, Use use) {
    switch (type) {
        case DType::f16: return use(Half{});
        case DType::bf16: return use(Bfloat16{});
        case DType::f32: return use(Plain<float>{});
        case DType::f64: return use(Plain<double>{});
        case DType::boolean: return use(Boolean{});
        case DType::i8: return use(Plain<int8_t>{});
        case DType::i16: return use(Plain<int16_t>{});
        case DType::i32: return use(Plain<int32_t>{});
        case DType::i64: return use(Plain<int64_t>{});
        case DType::u16: return use(Plain<uint16_t>{});
        case DType::u32:
        case DType::c32: return use(Plain<uint32_t>{});
        case DType::u64:
        case DType::c64: return use(Plain<uint64_t>{});
        default: return use(Plain<uint8_t>{});
    }
}

}  // namespace

void widen(DType type, const std::byte* from, std::span<double> to) {
    with_format(type, [=]<typename Format>(Format) {
        for (size_t i = 0; i < to.size(); ++i) {
            typename Format::Stored stored;
            std::memcpy(&stored, from + i * sizeof(stored), sizeof(stored));
            to[i] = Format::widen(stored);
        }
    });
}

void narrow(DType type, std::span<const double> from, std::byte* to) {
    with_format(type, [=]<typename Format>(Format) {
        for (size_t i = 0; i < from.size(); ++i) {
            const auto stored = Format::narrow(from[i]);
            std::memcpy(to + i * sizeof(stored), &stored, sizeof(stored));
        }
    });
}

double largest_finite(DType type) {
    return with_format(type, []<typename Format>(Format) { return Format::kLargest; });
}

double lowest_finite(DType type) {
    return with_format(type, []<typename Format>(Format) { return Format::kLowest; });
}

TensorReader::TensorReader(const fs::path& path, DType type)
    : file_(path, std::ios::binary), block_bytes_(kBlockElements * npu::size_of(type)), buffer_(kBufferBytes) {
    if (!file_) throw InputError("{}: cannot read it: {}", path.string(), std::strerror(errno));
}

std::span<const std::byte> TensorReader::next_block() {
    if (unread_.empty()) {
        file_.read(reinterpret_cast<char*>(buffer_.data()), kBufferBytes);
        unread_ = std::span(buffer_).first(file_.gcount());
    }
    const auto block = unread_.first(std::min(block_bytes_, unread_.size()));
    unread_ = unread_.subspan(block.size());
    return block;
}

TensorWriter::TensorWriter(const fs::path& path, DType type)
    : path_(path), file_(path, std::ios::binary), type_(type) {}

void TensorWriter::append(std::span<const double> values) {
    const size_t used = buffer_.size();
    buffer_.resize(used + values.size() * npu::size_of(type_));
    narrow(type_, values, buffer_.data() + used);
    if (buffer_.size() >= kBufferBytes) flush();
}

void TensorWriter::flush() {
    file_.write(reinterpret_cast<const char*>(buffer_.data()), static_cast<std::streamsize>(buffer_.size()));
    buffer_.clear();
}

void TensorWriter::close() {
    flush();
    file_.close();
    if (!file_) throw InputError("{}: cannot write it: {}; set TMPDIR", path_.string(), std::strerror(errno));
}

}  // namespace asctune
