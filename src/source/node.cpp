#include "src/source/node.h"

#include <algorithm>

namespace asctune {

bool Node::is(Kind wanted, std::initializer_list<std::string_view> names) const {
    return kind == wanted && (names.size() == 0 || std::ranges::find(names, name) != names.end());
}

bool Node::is_function() const {
    return kind == Kind::function || kind == Kind::kernel || kind == Kind::vector_function;
}

bool Node::is_assignment() const {
    return is(Kind::unary, {"++", "--"}) ||
           is(Kind::binary, {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="});
}

bool Node::is_inside(const Node& outer) const {
    return this == &outer || (parent != nullptr && parent->is_inside(outer));
}

const Node* Node::object() const {
    return kind == Kind::call && children.front().kind == Kind::member ? children.front().children.data() : nullptr;
}

const Node* Node::body() const {
    if (kind == Kind::for_loop || kind == Kind::loop) return &children.back();
    return !children.empty() && children.back().kind == Kind::block ? &children.back() : nullptr;
}

const Node& Node::bare() const {
    return (kind == Kind::parentheses || kind == Kind::cast) && children.size() == 1 ? children.front().bare() : *this;
}

const Node* Node::function() const { return parent == nullptr || parent->is_function() ? parent : parent->function(); }

Nodes Node::children_of(Kind wanted) const {
    Nodes found;
    for (const Node& child : children) {
        if (child.kind == wanted) found.push_back(&child);
    }
    return found;
}

Nodes Node::find(const std::function<bool(const Node&)>& matches) const {
    Nodes found;
    for (Nodes pending = {this}; !pending.empty();) {
        const Node* node = pending.back();
        pending.pop_back();
        if (matches(*node)) found.push_back(node);
        for (size_t i = node->children.size(); i > 0; --i) pending.push_back(&node->children[i - 1]);
    }
    return found;
}

Nodes Node::find(Kind wanted, std::initializer_list<std::string_view> names) const {
    return find([&](const Node& node) { return node.is(wanted, names); });
}

Nodes Node::uses_of(const Node& declared) const {
    return find([&](const Node& node) {
        return node.declaration == &declared && (node.kind == Kind::name || node.kind == Kind::member);
    });
}

std::string template_argument(std::string_view text) {
    const size_t open = text.find('<');
    int depth = 0;
    for (size_t i = open; i < text.size(); ++i) {
        depth += text[i] == '<' ? 1 : text[i] == '>' ? -1 : 0;
        if (depth == 0) return trim(text.substr(open + 1, i - open - 1));
    }
    return "";
}

}  // namespace asctune
