#include "src/restructure/common/polynomial.h"

namespace asctune {

Polynomial::Polynomial(int64_t number) { add({}, number); }

Polynomial Polynomial::symbol(const std::string& name, Origins origins) {
    return Polynomial(Symbol{name, std::move(origins)});
}

Polynomial Polynomial::applied(const std::string& function, const std::vector<Polynomial>& arguments) {
    constexpr size_t kLongestName = 120;
    Strings texts;
    Origins origins;
    for (const Polynomial& argument : arguments) {
        texts.push_back(argument.text());
        origins.merge(argument.origins());
    }
    const std::string list = join(texts, ", ");
    return symbol(fmt::format("{}({})", function, list.size() > kLongestName ? digest(list) : list), origins);
}

Polynomial Polynomial::either(const Polynomial& condition, const Polynomial& a, const Polynomial& b) {
    if (a == b) return a;
    Symbol choice = *applied("either", {condition, a, b}).terms_.begin()->first.begin();
    choice.choices = {a, b};
    return Polynomial(std::move(choice));
}

void Polynomial::add(const Product& product, int64_t factor) {
    int64_t& sum = terms_[product];
    sum = static_cast<int64_t>(static_cast<uint64_t>(sum) + static_cast<uint64_t>(factor));
    if (sum == 0) terms_.erase(product);
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
    Polynomial sum = *this;
    for (const auto& [product, factor] : other.terms_) sum.add(product, factor);
    return sum;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
    Polynomial result;
    for (const auto& [left, a] : terms_) {
        for (const auto& [right, b] : other.terms_) {
            Product product = left;
            product.insert(right.begin(), right.end());
            result.add(product, static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b)));
        }
    }
    return result;
}

std::optional<int64_t> Polynomial::number() const {
    if (terms_.empty()) return 0;
    if (terms_.size() > 1 || !terms_.begin()->first.empty()) return std::nullopt;
    return terms_.begin()->second;
}

bool Polynomial::has_no_negative_term() const {
    return std::ranges::all_of(terms_, [](const auto& term) { return term.second > 0; });
}

std::string Polynomial::text() const {
    Strings terms;
    for (const auto& [product, factor] : terms_) {
        Strings factors;
        if (factor != 1 || product.empty()) factors.push_back(std::to_string(factor));
        for (const Symbol& symbol : product) factors.push_back(symbol.name);
        terms.push_back(join(factors, " * "));
    }
    return terms.empty() ? "0" : join(terms, " + ");
}

Origins Polynomial::origins() const {
    Origins all;
    for (const auto& [product, factor] : terms_) {
        for (const Symbol& symbol : product) all.insert(symbol.origins.begin(), symbol.origins.end());
    }
    return all;
}

bool Polynomial::depends_on(Origin::Kind kind, const Node* node) const {
    return std::ranges::any_of(origins(), [&](const Origin& origin) {
        return origin.kind == kind && (node == nullptr || origin.node == node);
    });
}

bool Polynomial::varies_in(const Node& loop) const {
    return depends_on(Origin::Kind::iteration, &loop) || depends_on(Origin::Kind::carried, &loop);
}

Polynomial Polynomial::factor_of(const Polynomial& unknown) const {
    Polynomial result;
    for (auto [product, factor] : std::vector<std::pair<Product, int64_t>>(terms_.begin(), terms_.end())) {
        if (product.extract(*unknown.terms_.begin()->first.begin())) result.add(product, factor);
    }
    return result;
}

std::vector<Polynomial> Polynomial::possibilities() const {
    std::vector<Polynomial> all = {*this};
    if (terms_.size() != 1) return all;
    for (const Symbol& symbol : terms_.begin()->first) {
        for (const Polynomial& choice : symbol.choices) all.push_back(factor_of(Polynomial(symbol)) * choice);
    }
    return all;
}

}  // namespace asctune
