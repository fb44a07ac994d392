// From asctune's shelf (Apache-2.0): TPipe, TQue and TBuf for UB, made of tensors with addresses and plain flags.
// A TPipe takes some hundreds of nanoseconds to set up, and these take none.
#pragma once

#include "kernel_operator.h"

namespace asctune_shelf {

// Tickets wrap around. An old one may then pass for a new one, which only makes a wait that was due anyway come early.
constexpr uint32_t kTickets = 32;

// The flags from one pipe to another. They are set and waited for in one order, so four events serve any number.
template <AscendC::HardEvent kEvent>
class Flags {
public:
    // Returns the ticket to wait with.
    __aicore__ inline uint32_t Set() {
        if (set_ - done_ == kEvents) Wait(done_ + 1);
        AscendC::SetFlag<kEvent>(set_ % kEvents);
        return ++set_;
    }
    __aicore__ inline void Wait(uint32_t ticket) {
        for (; (ticket - done_ - 1) % kTickets < set_ - done_; ++done_) AscendC::WaitFlag<kEvent>(done_ % kEvents);
    }
    __aicore__ inline void Drain() { Wait(set_); }

private:
    static constexpr uint32_t kEvents = 4;
    uint32_t set_ = 0;
    uint32_t done_ = 0;
};

// Between the pipe that fills a buffer and the one that empties it.
template <AscendC::HardEvent kFilled, AscendC::HardEvent kEmptied>
struct Link {
    __aicore__ inline void Drain() {
        filled.Drain();
        emptied.Drain();
    }

    Flags<kFilled> filled;
    Flags<kEmptied> emptied;
};

class Pipe;
__BLOCK_LOCAL__ inline Pipe* g_pipe;
__aicore__ inline Pipe* GetPipePtr() { return g_pipe; }

class Pipe {
public:
    __aicore__ inline Pipe() {
        AscendC::InitSocState();
        g_pipe = this;
    }
    __aicore__ inline ~Pipe() {
        in_.Drain();
        out_.Drain();
        through_.Drain();
        AscendC::PipeBarrier<PIPE_ALL>();
    }

    template <typename Queue>
    __aicore__ inline bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
        queue.Place(this, Take(count * Padded(bytes)), count, Padded(bytes));
        return true;
    }
    template <typename Buffer>
    __aicore__ inline bool InitBuffer(Buffer& buffer, uint32_t bytes) {
        buffer.Place(Take(Padded(bytes)), Padded(bytes));
        return true;
    }

    // The queues leave this event to the kernel's own flags.
    __aicore__ inline AscendC::TEventID FetchEventID(AscendC::HardEvent /*event*/) const { return 4; }
    template <AscendC::HardEvent kEvent>
    __aicore__ inline AscendC::TEventID FetchEventID() const {
        return FetchEventID(kEvent);
    }

    template <AscendC::TPosition kFrom, AscendC::TPosition kTo>
    __aicore__ inline auto& LinkOf() {
        using AscendC::TPosition;
        if constexpr (kFrom == TPosition::GM && (kTo == TPosition::VECIN || kTo == TPosition::VECCALC)) {
            return in_;
        } else if constexpr (kFrom == TPosition::VECOUT && kTo == TPosition::GM) {
            return out_;
        } else {
            static_assert(kFrom == TPosition::VECIN && kTo == TPosition::VECOUT, "only queues in and out of UB");
            return through_;
        }
    }

private:
    __aicore__ static inline uint32_t Padded(uint32_t bytes) { return bytes == 0 ? 32 : (bytes + 31) / 32 * 32; }
    __aicore__ inline uint32_t Take(uint32_t bytes) {
        const uint32_t address = memory_.GetCurAddr();
        memory_.Alloc<uint8_t>(bytes);
        return address;
    }

    AscendC::LocalMemAllocator<AscendC::Hardware::UB> memory_;
    Link<AscendC::HardEvent::MTE2_V, AscendC::HardEvent::V_MTE2> in_;
    Link<AscendC::HardEvent::V_MTE3, AscendC::HardEvent::MTE3_V> out_;
    Link<AscendC::HardEvent::MTE2_MTE3, AscendC::HardEvent::MTE3_MTE2> through_;
};

// Slots in the order of their arrival, each with the ticket of its flag, a byte apiece.
class Line {
public:
    static constexpr uint32_t kMostSlots = 8;

    __aicore__ inline void Push(uint32_t slot, uint32_t ticket) {
        entries_ |= static_cast<uint64_t>(ticket % kTickets * kMostSlots + slot) << bits_;
        bits_ += 8;
    }
    // Waits for the oldest slot.
    template <typename Flags>
    __aicore__ inline uint32_t Pop(Flags& flags) {
        const uint32_t entry = entries_ & 0xff;
        entries_ >>= 8;
        bits_ -= 8;
        flags.Wait(entry / kMostSlots);
        return entry % kMostSlots;
    }

private:
    uint64_t entries_ = 0;
    uint32_t bits_ = 0;
};

template <AscendC::TPosition kFrom, AscendC::TPosition kTo, int32_t kDepth>
class QueueBind {
public:
    __aicore__ inline void Place(Pipe* pipe, uint32_t address, uint32_t count, uint32_t bytes) {
        pipe_ = pipe;
        address_ = address;
        bytes_ = bytes;
        first_ = (uint64_t)At<uint8_t>(0).GetPhyAddr();
        for (uint32_t slot = 0; slot < count && slot < Line::kMostSlots; ++slot) idle_.Push(slot, 0);
    }

    template <typename T>
    __aicore__ inline AscendC::LocalTensor<T> AllocTensor() {
        return At<T>(idle_.Pop(pipe_->LinkOf<kFrom, kTo>().emptied));
    }
    template <typename T>
    __aicore__ inline bool EnQue(const AscendC::LocalTensor<T>& tensor) {
        queued_.Push(SlotOf(tensor), pipe_->LinkOf<kFrom, kTo>().filled.Set());
        return true;
    }
    template <typename T>
    __aicore__ inline AscendC::LocalTensor<T> DeQue() {
        return At<T>(queued_.Pop(pipe_->LinkOf<kFrom, kTo>().filled));
    }
    template <typename T>
    __aicore__ inline void FreeTensor(const AscendC::LocalTensor<T>& tensor) {
        idle_.Push(SlotOf(tensor), pipe_->LinkOf<kFrom, kTo>().emptied.Set());
    }

private:
    static_assert(kDepth > 0 && kDepth <= Line::kMostSlots, "only depths from 1 to 8");

    template <typename T>
    __aicore__ inline AscendC::LocalTensor<T> At(uint32_t slot) const {
        constexpr AscendC::TPosition kPosition = kFrom == AscendC::TPosition::GM ? kTo : kFrom;
        return AscendC::LocalTensor<T>(kPosition, address_ + slot * bytes_, bytes_ / sizeof(T));
    }
    template <typename T>
    __aicore__ inline uint32_t SlotOf(const AscendC::LocalTensor<T>& tensor) const {
        uint32_t slot = 0;
        for (uint32_t offset = (uint64_t)tensor.GetPhyAddr() - first_; offset >= bytes_; offset -= bytes_) ++slot;
        return slot;
    }

    Pipe* pipe_;
    uint64_t first_;
    uint32_t address_;
    uint32_t bytes_;
    Line idle_;
    Line queued_;
};

template <AscendC::TPosition kPosition, int32_t kDepth>
using Queue = QueueBind<kPosition == AscendC::TPosition::VECOUT ? kPosition : AscendC::TPosition::GM,
                        kPosition == AscendC::TPosition::VECOUT ? AscendC::TPosition::GM : kPosition, kDepth>;

template <AscendC::TPosition kPosition = AscendC::TPosition::VECCALC>
class Buffer {
public:
    __aicore__ inline void Place(uint32_t address, uint32_t bytes) {
        address_ = address;
        bytes_ = bytes;
    }
    template <typename T>
    __aicore__ inline AscendC::LocalTensor<T> Get() const {
        return Get<T>(bytes_ / sizeof(T));
    }
    template <typename T>
    __aicore__ inline AscendC::LocalTensor<T> Get(uint32_t count) const {
        return GetWithOffset<T>(count, 0);
    }
    template <typename T>
    __aicore__ inline AscendC::LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset) const {
        AscendC::LocalTensor<T> rest(kPosition, address_ + offset, (bytes_ - offset) / sizeof(T));
        rest.SetSize(count);
        return rest;
    }
    // A TBuf also has a queue's calls, which synchronise nothing.
    template <typename T>
    __aicore__ inline AscendC::LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    template <typename T>
    __aicore__ inline void FreeTensor(const AscendC::LocalTensor<T>& /*tensor*/) const {}

private:
    uint32_t address_ = 0;
    uint32_t bytes_ = 0;
};

}  // namespace asctune_shelf
