// Marks for the vendor's profiler. They do nothing, as on a card when it is not attached: asctune records every launch.
#pragma once

#include "acl/acl_base.h"

#define ACL_PROF_ACL_API 0x0001ULL
#define ACL_PROF_TASK_TIME 0x0002ULL
#define ACL_PROF_AICORE_METRICS 0x0004ULL
#define ACL_PROF_MSPROFTX 0x0080ULL
#define ACL_PROF_EVENT_ATTR_VERSION 1
#define ACL_PROF_MESSAGE_TYPE_TENSOR_INFO 0
#define ACL_PROF_TENSOR_INFO_DEFINED

typedef enum {
    ACL_AICORE_ARITHMETIC_UTILIZATION,
    ACL_AICORE_PIPE_UTILIZATION,
    ACL_AICORE_MEMORY_BANDWIDTH,
    ACL_AICORE_NONE = 0xFF,
} aclprofAicoreMetrics;

typedef struct aclprofAicoreEvents aclprofAicoreEvents;
typedef struct aclprofConfig {
    uint64_t dataTypeConfig;
} aclprofConfig;

typedef struct aclprofTensor {
    uint32_t type;
    uint32_t format;
    uint32_t dataType;
    uint32_t shapeDim;
    uint32_t shape[8];
} aclprofTensor;

typedef struct aclprofTensorInfo {
    uint64_t opNameId;
    uint64_t opTypeId;
    uint32_t resv;
    uint32_t tensorNum;
    uint32_t kernelType;
    uint32_t blockNums;
    void* stream;
    aclprofTensor* tensors;
} aclprofTensorInfo;

typedef struct aclprofEventAttributes {
    uint16_t version;
    uint16_t size;
    uint32_t messageType;
    union {
        aclprofTensorInfo* tensorInfo;
    } message;
} aclprofEventAttributes;

#ifdef __cplusplus
extern "C" {
#endif

aclError aclprofInit(const char* profilerResultPath, size_t length);
aclError aclprofFinalize(void);
aclprofConfig* aclprofCreateConfig(uint32_t* deviceIdList, uint32_t deviceNums, aclprofAicoreMetrics aicoreMetrics,
                                   const aclprofAicoreEvents* aicoreEvents, uint64_t dataTypeConfig);
aclError aclprofDestroyConfig(const aclprofConfig* profilerConfig);
aclError aclprofStart(const aclprofConfig* profilerConfig);
aclError aclprofStop(const aclprofConfig* profilerConfig);
uint64_t aclprofStr2Id(const char* message);
aclError aclprofRangePushEx(aclprofEventAttributes* attr);
aclError aclprofRangePop(void);

#ifdef __cplusplus
}
#endif
