// Moves a TPipe from the kernel's class into the kernel, so that the compiler can keep the class in registers.
#include "src/restructure/catalogue.h"
#include "src/restructure/common/offers.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

Proposal move_out(const Subject& subject, Editor& editor, const Trace& trace) {
    const auto pipe_of = [&](const Node& variable) -> const Node* {
        const Node* record = variable.kind != Kind::variable || contains(variable.type, "*")
                                 ? nullptr
                                 : subject.syntax.record_of(variable);
        for (const Node* field : record == nullptr ? Nodes() : record->children_of(Kind::field)) {
            if (field->type.ends_with("TPipe") && !field->is_reference) return field;
        }
        return nullptr;
    };
    const Nodes own = trace.kernel->find(pipe_of);
    need(!own.empty(), {"none of its objects has a TPipe as a member", "它的对象都不以 TPipe 为成员"});
    need_worth(mean_share(subject, [&](const Launch&) { return subject.chip.pipe_in_object_ns / 1000; }),
               {"keeping the object in memory", "把对象留在内存中的开销"});
    const Node& field = *pipe_of(*own.front());
    const std::string name = editor.variable("kernel pipe");
    // Other kernels may use the class too.
    for (const Node* object : subject.syntax.root().find([&](const Node& node) { return pipe_of(node) == &field; })) {
        need(object->parent->kind == Kind::declarations,
             phrase("{} is not a local variable", "{} 不是局部变量", object->name));
        editor.before(*object->parent, {"$TPipe " + name + ";"});
    }
    editor.replace(field, fmt::format("{}* {} = GetTPipePtr()", written_type(field), field.name));
    for (const Node* use : subject.syntax.root().uses_of(field)) {
        const Node& user = *use->parent;
        if (user.kind == Kind::member) {
            editor.replace({use->file, user.begin + user.text.find('.', use->end - user.begin), 1}, "->");
        } else if (user.is(Kind::unary, {"&"})) {
            editor.replace(user, std::string(use->text));
        } else {
            editor.replace(*use, "*" + std::string(use->text));
        }
    }
    return {.what = phrase("The kernel owns the TPipe, and {} points to it", "TPipe 改由 kernel 持有，{} 只保存指针",
                           field.parent->name + "::" + field.name),
            .argument = {"The TPipe is still made before the object and outlives it, and it gets the same calls.",
                         "TPipe 仍先于对象构造、晚于对象析构，收到的调用不变。"}};
}

}  // namespace

Offer move_pipe_out(const Subject& subject) {
    Offers offers(subject);
    offers.attempt_kernels(std::bind_front(move_out, std::cref(subject)));
    return offers.finish();
}

}  // namespace asctune
