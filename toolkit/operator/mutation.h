// The calls that lie near a given one, and how plain a call is.
#pragma once

#include <random>

#include "toolkit/operator/host.h"

namespace asctune::runner {

inline constexpr size_t kMostAxes = 8;

/// Oddities first, and then size. An oddity is something that an operator may accept only because it does not check.
using Cost = std::pair<int, double>;
Cost cost_of(const Definition& definition, const Call& call, const Plan& plan);

/// The part that comes from the shapes of the inputs. One that does not broadcast with the first adds kUnrelated.
int shape_oddity(const Definition& definition, const Call& call);
inline constexpr int kUnrelated = 6;

/// A size, and with it the equal sizes at that axis of the other inputs.
struct Axis {
    size_t input = 0;
    size_t member = 0;
    size_t from_right = 0;
};
std::vector<Axis> axes_of(const Definition& definition, const Call& call);
double size_at(const Call& call, Axis axis);
Call resized(const Definition& definition, Call call, Axis axis, double size);
/// The inputs that have the shape of the first get `shape`.
Call reshaped(const Definition& definition, Call call, const Numbers& shape);
/// Each makes one thing plainer, the boldest first.
std::vector<Call> simplifications(const Definition& definition, const Call& call);

class Mutator {
public:
    Mutator(const Definition& definition, uint64_t seed) : definition_(definition), random_(seed) {}

    [[nodiscard]] std::vector<Call> seeds() const;
    /// Brings a call back within what the framework itself would pass on.
    [[nodiscard]] Call settled(Call call) const;
    /// `trace` is that of `call`, whose comparisons show what to try.
    Call mutate(Call call, const Trace& trace);
    /// Any value of that type, likely a small one.
    Value draw_value(const ops::OpAttrDef& attribute, const Call& call);
    /// About `elements` in all.
    Numbers draw_shape(size_t rank, double elements);
    /// The library's distributions differ between releases, and a seed must give the same files everywhere.
    size_t below(size_t bound) { return random_() % bound; }
    double up_to(double most);

private:
    template <typename List>
    auto& one_of(List& list) {
        return list[below(std::size(list))];
    }
    double draw_size();
    double draw_number(const Call& call, bool is_real);
    Numbers draw_numbers(size_t count, const Call& call, bool are_real);
    void change_input(Call& call);
    void change_shape(Operand& operand, const Call& call);
    void follow_comparison(Call& call, const Trace& trace);

    const Definition& definition_;
    std::mt19937_64 random_;
};

}  // namespace asctune::runner
