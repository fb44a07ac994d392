// Reading TOML with errors that name the file, the line and the key.
#pragma once

#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "src/support/error.h"
#include "src/support/input_text.h"
#include "src/support/text.h"

namespace asctune {

/// One table. It remembers which keys were asked for, so that a misspelt key is an error.
class Section {
public:
    Section(const toml::table& table, std::string prefix, const fs::path& origin)
        : table_(table), prefix_(std::move(prefix)), origin_(origin) {}

    [[noreturn]] void fail(const std::string& key, const std::string& problem) const {
        throw InputError("{}:{}: {}{} {}", origin_.string(), table_.get(key)->source().begin.line, prefix_, key,
                         problem);
    }

    Section section(const std::string& key) {
        static const toml::table kEmpty;
        const toml::node* node = find(key);
        if (node != nullptr && !node->is_table()) fail(key, fmt::format("must be a table: write [{}{}]", prefix_, key));
        return {node != nullptr ? *node->as_table() : kEmpty, prefix_ + key + ".", origin_};
    }

    template <typename T>
    std::optional<T> value(const std::string& key) {
        const toml::node* node = find(key);
        return node == nullptr ? std::nullopt : std::optional(convert<T>(key, *node));
    }

    /// A single value counts as a list of one.
    template <typename T = std::string>
    std::vector<T> list(const std::string& key) {
        const toml::node* node = find(key);
        if (node == nullptr) return {};
        if (!node->is_array()) return {convert<T>(key, *node)};
        std::vector<T> items;
        for (const toml::node& item : *node->as_array()) items.push_back(convert<T>(key, item));
        return items;
    }

    std::string text(const std::string& key, const std::string& fallback = "") {
        return value<std::string>(key).value_or(fallback);
    }

    [[nodiscard]] bool is_text(const std::string& key) const { return table_[key].is_string(); }

    [[nodiscard]] bool is_list(const std::string& key) const { return table_[key].is_array(); }

    /// As `list`, with nothing for each item that is `word`.
    std::vector<std::optional<double>> numbers_or(const std::string& key, const std::string& word) {
        std::vector<std::optional<double>> items;
        const auto add = [&](const toml::node& item) {
            items.push_back(item.value<double>());
            if (!items.back() && item.value<std::string>() != word)
                fail(key, fmt::format("takes numbers, or \"{}\"", word));
        };
        const toml::node* node = find(key);
        if (is_list(key)) {
            for (const toml::node& item : *node->as_array()) add(item);
        } else if (node != nullptr) {
            add(*node);
        }
        return items;
    }

    /// The tables of `[[key]]`.
    std::vector<Section> sections(const std::string& key) {
        const toml::node* node = find(key);
        if (node == nullptr) return {};
        if (!node->is_array_of_tables())
            fail(key, fmt::format("must be a list of tables: write [[{}{}]]", prefix_, key));
        std::vector<Section> found;
        for (const toml::node& item : *node->as_array())
            found.emplace_back(*item.as_table(), prefix_ + key + ".", origin_);
        return found;
    }

    /// "file:line" of the table.
    [[nodiscard]] std::string place() const {
        return fmt::format("{}:{}", origin_.string(), table_.source().begin.line);
    }

    [[nodiscard]] Strings keys() const {
        Strings names;
        for (const auto& [name, node] : table_) names.emplace_back(name.str());
        return names;
    }

    void reject_other_keys() const {
        for (const std::string& key : keys()) {
            if (!known_.contains(key))
                fail(key, fmt::format("is unknown; the keys here are {}", fmt::join(known_, ", ")));
        }
    }

private:
    const toml::node* find(const std::string& key) {
        known_.insert(key);
        return table_.get(key);
    }

    template <typename T>
    [[nodiscard]] T convert(const std::string& key, const toml::node& node) const {
        if (const auto converted = node.value<T>()) return *converted;
        if (std::is_same_v<T, bool>) fail(key, "takes true or false");
        fail(key, std::is_same_v<T, std::string> ? "takes text in quotes" : "takes numbers");
    }

    const toml::table& table_;
    std::string prefix_;
    const fs::path& origin_;
    std::set<std::string> known_;
};

inline toml::table parse_toml(std::string_view text, const fs::path& origin) {
    // toml++ recurses once for each part of a dotted key.
    constexpr ptrdiff_t kMostDots = 5000;
    if (std::ranges::count(text, '.') > kMostDots)
        throw InputError("{}: TOML is limited to {} dots, as each can nest a key", origin.string(), kMostDots);
    require_utf8(text, origin);
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw InputError("{}:{}: {}", origin.string(), error.source().begin.line, error.description());
    }
}

}  // namespace asctune
