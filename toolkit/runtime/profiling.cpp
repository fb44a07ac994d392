// The calls of acl_prof.h, as they behave when the vendor's profiler is not attached.
#include <functional>
#include <string_view>

#include "acl/acl_prof.h"

aclError aclprofInit(const char* /*profilerResultPath*/, size_t /*length*/) { return ACL_SUCCESS; }

aclError aclprofFinalize() { return ACL_SUCCESS; }

aclprofConfig* aclprofCreateConfig(uint32_t* /*deviceIdList*/, uint32_t /*deviceNums*/,
                                   aclprofAicoreMetrics /*aicoreMetrics*/, const aclprofAicoreEvents* /*aicoreEvents*/,
                                   uint64_t dataTypeConfig) {
    return new aclprofConfig{dataTypeConfig};
}

aclError aclprofDestroyConfig(const aclprofConfig* profilerConfig) {
    delete profilerConfig;
    return ACL_SUCCESS;
}

aclError aclprofStart(const aclprofConfig* /*profilerConfig*/) { return ACL_SUCCESS; }

aclError aclprofStop(const aclprofConfig* /*profilerConfig*/) { return ACL_SUCCESS; }

uint64_t aclprofStr2Id(const char* message) { return std::hash<std::string_view>{}(message == nullptr ? "" : message); }

aclError aclprofRangePushEx(aclprofEventAttributes* /*attr*/) { return ACL_SUCCESS; }

aclError aclprofRangePop() { return ACL_SUCCESS; }
