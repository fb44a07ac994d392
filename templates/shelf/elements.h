// From asctune's shelf (Apache-2.0): what threads.h and scalar_loops.h share. They include it in their namespace.

#include "numbers.h"

// Short types come as floats.
template <typename T>
ASCTUNE_SHELF_FUNCTION auto Widened(T value) {
    if constexpr (kSame<T, bfloat16_t>) {
        return FromBfloat(value);
    } else if constexpr (kSame<T, half>) {
        return static_cast<float>(value);
    } else if constexpr (sizeof(T) < sizeof(float)) {
        return static_cast<float>(static_cast<int32_t>(value));
    } else {
        return value;
    }
}

template <typename T>
ASCTUNE_SHELF_FUNCTION auto Read(__gm__ T* tensor, int32_t offset) {
    return Widened<T>(tensor[offset]);
}

template <typename T, typename Value>
ASCTUNE_SHELF_FUNCTION T Narrowed(Value value) {
    if constexpr (kSame<T, bfloat16_t>) {
        return ToBfloat(value);
    } else {
        return static_cast<T>(value);
    }
}

// Keeps the first `capacity` of the values that it is offered, by size. NaN is the largest, and the earlier wins a tie.
// It lies in global memory, with its entries `stride` apart, and the last of them at its root.
template <typename T>
class Heap {
public:
    ASCTUNE_SHELF_FUNCTION Heap(__gm__ T* values, __gm__ int32_t* places, int32_t stride, int32_t capacity)
        : values_(values), places_(places), stride_(stride), capacity_(capacity) {}

    ASCTUNE_SHELF_FUNCTION void Offer(T value, int32_t place) {
        if (size_ == capacity_) {
            if (!Precedes(value, place, root_, -1)) return;
            Sink(value, place, size_);
        } else {
            int32_t at = size_++;
            for (; at > 0 && Precedes(Value((at - 1) / 2), Place((at - 1) / 2), value, place); at = (at - 1) / 2)
                Set(at, Value((at - 1) / 2), Place((at - 1) / 2));
            Set(at, value, place);
        }
        root_ = Value(0);
    }

    // Puts the entries in order. Those that it never got are `least`.
    ASCTUNE_SHELF_FUNCTION void Finish(T least) {
        for (int32_t last = size_ - 1; last > 0; --last) {
            const T value = Value(last);
            const int32_t place = Place(last);
            Set(last, Value(0), Place(0));
            Sink(value, place, last);
        }
        for (int32_t at = size_; at < capacity_; ++at) Set(at, least, at);
    }

    ASCTUNE_SHELF_FUNCTION T Value(int32_t at) const { return values_[at * stride_]; }
    ASCTUNE_SHELF_FUNCTION int32_t Place(int32_t at) const { return places_[at * stride_]; }

private:
    ASCTUNE_SHELF_FUNCTION static bool Precedes(T a, int32_t placeOfA, T b, int32_t placeOfB) {
        return a == b || (a != a && b != b) ? placeOfA < placeOfB : a > b || a != a;
    }

    ASCTUNE_SHELF_FUNCTION void Set(int32_t at, T value, int32_t place) {
        values_[at * stride_] = value;
        places_[at * stride_] = place;
    }

    // Puts an entry in the place of the root, among the first `size`.
    ASCTUNE_SHELF_FUNCTION void Sink(T value, int32_t place, int32_t size) {
        int32_t at = 0;
        for (int32_t child = 1; child < size; at = child, child = 2 * child + 1) {
            if (child + 1 < size && Precedes(Value(child), Place(child), Value(child + 1), Place(child + 1))) ++child;
            if (Precedes(Value(child), Place(child), value, place)) break;
            Set(at, Value(child), Place(child));
        }
        Set(at, value, place);
    }

    __gm__ T* values_;
    __gm__ int32_t* places_;
    int32_t stride_;
    int32_t capacity_;
    int32_t size_ = 0;
    T root_ = 0;
};

// This core's items, in multiples of kGrain.
struct Items {
    __aicore__ inline explicit Items(int32_t count) {
        const Share share(Parts(count, kGrain));
        begin = share.begin * kGrain;
        end = Least(share.end * kGrain, count);
    }

    int32_t begin;
    int32_t end;
};

// `work` is about how many elements they read.
inline uint32_t CoresForItems(const Settings& settings, int64_t items, int64_t work) {
    return items == 0 ? 0 : CoresFor(settings, 16 * work, Parts(items, kGrain));
}
