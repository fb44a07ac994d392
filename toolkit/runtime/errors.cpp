// Starting and ending, and what a thread can ask about its last failure.
#include <array>
#include <cstdio>

#include "toolkit/runtime/call.h"
#include "toolkit/runtime/configuration.h"
#include "toolkit/runtime/process.h"

namespace asctune::runtime {
namespace {

std::atomic<bool> initialized = false;
thread_local aclError last_code = ACL_SUCCESS;
// Not a std::string: calls from the destructors of static objects come after this thread's own objects are gone.
thread_local std::array<char, 256> last_message;
thread_local bool message_is_new = false;

}  // namespace

aclError remember(const Failure& failure) {
    std::snprintf(last_message.data(), last_message.size(), "%s", failure.message.c_str());
    message_is_new = true;
    return last_code = failure.code;
}

void refuse(aclError code, const npu::Site* site, const std::string& message, const std::string& fix,
            npu::FindingKind kind) {
    report(kind, site, message, fix);
    throw Failure{code, message};
}

}  // namespace asctune::runtime

using namespace asctune::runtime;

aclError aclInit(const char* configPath) {
    return acl_call([&](auto) {
        require(!initialized, "aclInit has already been called", ACL_ERROR_REPEAT_INITIALIZE);
        configure(configPath);
        initialized = true;
    });
}

aclError aclFinalize() {
    return acl_call([](auto) { initialized = false; });
}

const char* aclGetRecentErrMsg() { return std::exchange(message_is_new, false) ? last_message.data() : nullptr; }

aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) { return std::exchange(last_code, ACL_SUCCESS); }

aclError aclrtPeekAtLastError(aclrtLastErrLevel /*level*/) { return last_code; }
