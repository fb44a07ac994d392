// AscendC::Te, as far as code around Blaze uses it: shapes, and views of matrices in global memory.
#pragma once

#include "kernel_operator.h"

namespace AscendC::Te {

template <typename... Sizes>
using Shape = Std::tuple<Sizes...>;
template <typename... Indices>
using Coord = Std::tuple<Indices...>;

template <typename... Sizes>
constexpr Shape<Sizes...> MakeShape(const Sizes&... sizes) {
    return {sizes...};
}
template <typename... Indices>
constexpr Coord<Indices...> MakeCoord(const Indices&... indices) {
    return {indices...};
}
template <size_t index, typename Tuple>
constexpr decltype(auto) Get(Tuple&& tuple) {
    return Std::get<index>(Std::forward<Tuple>(tuple));
}

/// Rows or columns lie together. MX scales that do not lie along K are interleaved, `group` lines at a time.
template <bool byRows, int64_t group, int identity>
struct Pattern {
    static constexpr bool kByRows = byRows;
    static constexpr int64_t kGroup = group;
};
using NDExtLayoutPtn = Pattern<true, 1, 0>;
using DNExtLayoutPtn = Pattern<false, 1, 0>;
using ScaleANDLayoutPtn = Pattern<true, 1, 1>;
using ScaleADNLayoutPtn = Pattern<false, 2, 1>;
using ScaleBNDLayoutPtn = Pattern<true, 2, 2>;
using ScaleBDNLayoutPtn = Pattern<false, 1, 2>;

template <typename Order>
struct FrameLayout {
    int64_t rows = 0;
    int64_t columns = 0;
};

template <typename Order, typename C0 = void>
constexpr FrameLayout<Order> MakeFrameLayout(int64_t rows, int64_t columns) {
    return {rows, columns};
}

template <typename Order, typename C0 = void>
struct FrameLayoutFormat {
    constexpr FrameLayout<Order> operator()(int64_t rows, int64_t columns) const { return {rows, columns}; }
};

namespace Location {
struct GM {};
}  // namespace Location

template <typename T>
struct GlobalPointer {
    T* address;
};

template <typename Where, typename T>
GlobalPointer<T> MakeMemPtr(__gm__ T* address) {
    static_assert(Std::is_same_v<Where, Location::GM>, "unsupported: asctune has Te tensors only in global memory");
    return {address};
}

using AscendC::CacheMode;

template <typename T, typename Order>
class GlobalView {
public:
    using Element = Std::remove_cv_t<T>;
    using Layout = Order;

    GlobalView(T* address, FrameLayout<Order> layout)
        : ref_{reinterpret_cast<uintptr_t>(address), reinterpret_cast<uintptr_t>(address)},
          size_(layout),
          line_(Order::kByRows ? layout.columns : layout.rows) {}

    /// It ends where this view does, at the latest.
    template <typename Start, typename Size>
    GlobalView Slice(const Start& start, const Size& size) const {
        const int64_t row = Get<0>(start);
        const int64_t column = Get<1>(start);
        GlobalView part = *this;
        part.ref_ = ref_ + Vnpu::bytes_of<Element>(Order::kByRows ? row * line_ + column * Order::kGroup
                                                                  : column * line_ + row * Order::kGroup);
        part.size_ = {min(static_cast<int64_t>(Get<0>(size)), size_.rows - row),
                      min(static_cast<int64_t>(Get<1>(size)), size_.columns - column)};
        return part;
    }

    void SetL2CacheHint(CacheMode mode) { ref_.bypass_l2 = mode == CacheMode::CACHE_MODE_DISABLE; }

    const Vnpu::Ref& ref() const { return ref_; }
    const FrameLayout<Order>& size() const { return size_; }
    /// Bytes from one row or column, or one group of them, to the next.
    int64_t step() const { return Vnpu::bytes_of<Element>(line_ * Order::kGroup); }

private:
    Vnpu::Ref ref_;
    FrameLayout<Order> size_;
    int64_t line_;
};

template <typename T, typename Order>
GlobalView<T, Order> MakeTensor(GlobalPointer<T> pointer, FrameLayout<Order> layout) {
    return {pointer.address, layout};
}

}  // namespace AscendC::Te
