// An integer expression in a normal form, so that two spellings of one offset compare equal.
#pragma once

#include <map>
#include <set>

#include "src/syntax/node.h"

namespace asctune {

/// What a value can change with.
struct Origin {
    enum class Kind : uint8_t {
        iteration,  ///< Of the loop `node`.
        carried,    ///< What an earlier iteration of the loop `node` left in a variable.
        block_index,
        block_count,
        argument  ///< The kernel's parameter `node`.
    };

    Kind kind = Kind::iteration;
    const Node* node = nullptr;

    auto operator<=>(const Origin&) const = default;
};
using Origins = std::set<Origin>;

class Polynomial {
public:
    Polynomial(int64_t number = 0);
    /// An unknown. Equal names stand for equal values.
    static Polynomial symbol(const std::string& name, Origins origins = {});
    /// A function that is not followed further, such as a division.
    static Polynomial applied(const std::string& function, const std::vector<Polynomial>& arguments);
    /// One of `a` and `b`.
    static Polynomial either(const Polynomial& condition, const Polynomial& a, const Polynomial& b);

    Polynomial operator+(const Polynomial& other) const;
    Polynomial operator-(const Polynomial& other) const { return *this + other * -1; }
    Polynomial operator*(const Polynomial& other) const;
    bool operator==(const Polynomial& other) const { return terms_ == other.terms_; }

    [[nodiscard]] std::optional<int64_t> number() const;
    /// Then it is at least 0, as sizes and counts are.
    [[nodiscard]] bool has_no_negative_term() const;
    [[nodiscard]] std::string text() const;
    [[nodiscard]] Origins origins() const;
    [[nodiscard]] bool depends_on(Origin::Kind kind, const Node* node = nullptr) const;
    [[nodiscard]] bool varies_in(const Node& loop) const;
    /// The factor of `unknown`, which is a single symbol.
    [[nodiscard]] Polynomial factor_of(const Polynomial& unknown) const;
    /// This, and what it can be where it has one factor that is a choice.
    [[nodiscard]] std::vector<Polynomial> possibilities() const;

private:
    struct Symbol {
        std::string name;
        Origins origins;
        std::vector<Polynomial> choices;

        bool operator==(const Symbol& other) const { return name == other.name; }
        std::strong_ordering operator<=>(const Symbol& other) const { return name <=> other.name; }
    };
    using Product = std::multiset<Symbol>;

    explicit Polynomial(Symbol symbol) : terms_{{{std::move(symbol)}, 1}} {}
    void add(const Product& product, int64_t factor);

    std::map<Product, int64_t> terms_;
};

}  // namespace asctune
