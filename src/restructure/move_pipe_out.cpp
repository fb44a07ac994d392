// Moves a TPipe from the kernel's class into the kernel, so that the compiler can keep the class in registers.
#include "src/restructure/catalogue.h"
#include "src/restructure/common/offers.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

const Node* pipe_of(const Syntax& syntax, const Node& variable) {
    const Node* record =
        variable.kind != Kind::variable || contains(variable.type, "*") ? nullptr : syntax.record_of(variable);
    for (const Node* field : record == nullptr ? Nodes() : record->children_of(Kind::field)) {
        if (field->type.ends_with("TPipe") && !field->is_reference) return field;
    }
    return nullptr;
}

void move_field(const Syntax& syntax, const Node& field, Editor& editor) {
    const std::string name = editor.variable("kernel pipe");
    // Other kernels may use the class too.
    for (const Node* object : syntax.root().find([&](const Node& node) { return pipe_of(syntax, node) == &field; })) {
        need(object->parent->kind == Kind::declarations,
             phrase("{} is not a local variable", "{} 不是局部变量", object->name));
        editor.before(*object->parent, {"$TPipe " + name + ";"});
    }
    editor.replace(field, fmt::format("{}* {} = GetTPipePtr()", written_type(field), field.name));
    for (const Node* use : syntax.root().uses_of(field)) {
        const Node& user = *use->parent;
        if (user.kind == Kind::member) {
            editor.replace({use->file, user.begin + user.text.find('.', use->end - user.begin), 1}, "->");
        } else if (user.is(Kind::unary, {"&"})) {
            editor.replace(user, std::string(use->text));
        } else {
            editor.replace(*use, "*" + std::string(use->text));
        }
    }
}

Proposal move_out(const Subject& subject, const Node& kernel, Editor& editor) {
    const auto pipe_in = [&](const Node& node) { return pipe_of(subject.syntax, node); };
    Nodes fields;
    for (const Node* function : subject.syntax.reachable_from(kernel)) {
        for (const Node* object : function->find(pipe_in)) {
            if (std::ranges::count(fields, pipe_in(*object)) == 0) fields.push_back(pipe_in(*object));
        }
    }
    need(!fields.empty(), {"none of its objects has a TPipe as a member", "它的对象都不以 TPipe 为成员"});
    need_worth(mean_share(subject, [&](const Launch&) { return subject.chip.pipe_in_object_ns / 1000; }),
               {"keeping the object in memory", "把对象留在内存中的开销"});
    Strings names;
    for (const Node* field : fields) {
        move_field(subject.syntax, *field, editor);
        names.push_back(field->parent->name + "::" + field->name);
    }
    return {.what = phrase("The kernel owns the TPipe, and {} points to it", "TPipe 改由 kernel 持有，{} 只保存指针",
                           join(names, ", ")),
            .argument = {"The TPipe is still made before the object and outlives it, and it gets the same calls.",
                         "TPipe 仍先于对象构造、晚于对象析构，收到的调用不变。"}};
}

}  // namespace

Offer move_pipe_out(const Subject& subject) {
    Offers offers(subject);
    for (const Node* kernel : offers.kernels())
        offers.attempt(kernel->name, std::bind_front(move_out, std::cref(subject), std::cref(*kernel)));
    return offers.finish();
}

}  // namespace asctune
