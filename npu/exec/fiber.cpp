#include "npu/exec/fiber.h"

#include <sanitizer/asan_interface.h>

namespace asctune::npu {
namespace {

namespace context = boost::context::detail;

constexpr bool kSanitized = __has_feature(address_sanitizer);

}  // namespace

void Fiber::prepare(void (*body)(void*), void* argument) {
    body_ = body;
    argument_ = argument;
    ASAN_UNPOISON_MEMORY_REGION(stack_.data(), kStackBytes);
    inside_ = context::make_fcontext(stack_.data() + kStackBytes, kStackBytes, enter);
}

void Fiber::enter(context::transfer_t from) {
    auto& self = *static_cast<Fiber*>(from.data);
    self.outside_ = from.fctx;
    self.arrive(nullptr);
    self.body_(self.argument_);
}

void Fiber::arrive(void* fake_stack) {
    if constexpr (kSanitized) __sanitizer_finish_switch_fiber(fake_stack, &outer_stack_, &outer_stack_bytes_);
}

void Fiber::resume() {
    void* fake_stack = nullptr;
    if constexpr (kSanitized) __sanitizer_start_switch_fiber(&fake_stack, stack_.data(), kStackBytes);
    inside_ = context::jump_fcontext(inside_, this).fctx;
    if constexpr (kSanitized) __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void Fiber::suspend() {
    void* fake_stack = nullptr;
    if constexpr (kSanitized) __sanitizer_start_switch_fiber(&fake_stack, outer_stack_, outer_stack_bytes_);
    outside_ = context::jump_fcontext(outside_, nullptr).fctx;
    arrive(fake_stack);
}

}  // namespace asctune::npu
