// What every acl call shares: its place in the user's source, its handles, and how it fails.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "acl/acl.h"
#include "npu/abi/hooks.h"
#include "npu/record/record.h"
#include "toolkit/runtime/stream_order.h"

namespace asctune::runtime {

/// Ends a call with the code that a card would return.
struct Failure {
    aclError code;
    std::string message;
};

/// Keeps the failure for aclGetRecentErrMsg and aclrtGetLastError, and returns its code.
aclError remember(const Failure& failure);

/// Runs the body of a call, which is given the caller's site: null unless our driver compiled the caller.
template <typename Body>
aclError acl_call(const Body& body) {
    const npu::Site* site = std::exchange(asctune_running.site, nullptr);
    try {
        body(site);
        return ACL_SUCCESS;
    } catch (const Failure& failure) {
        return remember(failure);
    }
}

inline void require(bool condition, const char* message, aclError code = ACL_ERROR_INVALID_PARAM) {
    if (!condition) throw Failure{code, message};
}

/// Reports a finding, and ends the call with `code`.
[[noreturn]] void refuse(aclError code, const npu::Site* site, const std::string& message, const std::string& fix,
                         npu::FindingKind kind = npu::FindingKind::api_misuse);

/// Where a call puts a result.
template <typename Value>
Value& output(Value* pointer) {
    require(pointer != nullptr, "the pointer for the result is null");
    return *pointer;
}

/// The objects behind one kind of handle. A handle is never reused, so a stale one is an error and not a crash.
template <typename Object>
class Handles {
public:
    /// Never destroyed, as the program's static objects may hold handles.
    static Handles& all() {
        static auto* const kHandles = new Handles;
        return *kHandles;
    }

    void* add(std::shared_ptr<Object> object) {
        const std::scoped_lock lock(mutex_);
        void* handle = reinterpret_cast<void*>(++last_);  // NOLINT(performance-no-int-to-ptr)
        objects_[handle] = std::move(object);
        return handle;
    }

    /// Throws Object::invalid() for a handle that was never given out, or has been removed.
    std::shared_ptr<Object> at(const void* handle) {
        const std::scoped_lock lock(mutex_);
        const auto found = objects_.find(handle);
        if (found == objects_.end()) throw Object::invalid();
        return found->second;
    }

    void remove(const void* handle) {
        const std::scoped_lock lock(mutex_);
        if (objects_.erase(handle) == 0) throw Object::invalid();
    }

private:
    std::mutex mutex_;
    uintptr_t last_ = 0;
    std::map<const void*, std::shared_ptr<Object>> objects_;
};

struct Context {
    static Failure invalid() {
        return {ACL_ERROR_RT_CONTEXT_NULL, "this thread has no context; call aclrtSetDevice or aclrtCreateContext"};
    }

    int32_t card = 0;
    StreamId default_stream = 0;
    std::atomic<aclError> fault = ACL_SUCCESS;  ///< Of a kernel. Every later synchronisation returns it.
};

std::shared_ptr<Context> current_context();
/// A null stream is the current context's own.
std::shared_ptr<Context> context_of(const void* stream);
StreamId id_of(const void* stream);
/// Throws the fault of a kernel, if there was one.
void synchronize(const Context& context);
/// Lets the cards' default contexts go on after a fault.
void forget_faults();

}  // namespace asctune::runtime
