// What joins the processes of one job: a place to meet, and a view of each other's memory.
//
// They find each other through a small file in shared memory, which is removed as soon as all are there. All else is
// anonymous memory, so nothing is left however they end.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace asctune::npu {

inline constexpr int32_t kMostRanks = 8;

/// Another rank is gone, or never came. The text says which.
struct RankLost : std::runtime_error {
    RankLost(const std::string& text, bool explained) : std::runtime_error(text), explained(explained) {}
    bool explained;  ///< It had a finding of its own.
};

class Fabric {
public:
    /// Returns when all ranks are there. `address` only names the job.
    /// Throws RankLost, or std::invalid_argument if it cannot take its place.
    Fabric(const std::string& address, int32_t rank, int32_t ranks, uint32_t timeout_s);

    /// These two return when every rank has made the same call, and throw RankLost if one cannot.
    /// A `wait` must follow each `exchange`.
    std::vector<std::string> exchange(const std::string& message);
    void wait();

    /// The file that holds a rank's symmetric memory.
    [[nodiscard]] int heap_of(int32_t rank) const { return heaps_.at(rank).get(); }
    void note_finding();

private:
    struct Board;
    class File {
    public:
        File() = default;
        ~File() { reset(-1); }
        File(const File&) = delete;
        File& operator=(const File&) = delete;

        void reset(int descriptor);
        [[nodiscard]] int get() const { return descriptor_; }

    private:
        int descriptor_ = -1;
    };
    struct Unmap {
        void operator()(Board* board) const;
    };

    void take_seat(const std::string& path);
    void await_others(uint32_t timeout_s);
    void open_others();
    /// Returns the ranks that have not come as far as this one, after a short wait if there are any.
    std::vector<int32_t> laggards();
    void arrive();

    int32_t rank_;
    int32_t ranks_;
    uint64_t arrivals_ = 0;
    File meeting_place_;
    std::unique_ptr<Board, Unmap> board_;
    std::array<File, kMostRanks> outboxes_;
    std::array<File, kMostRanks> heaps_;
};

}  // namespace asctune::npu
