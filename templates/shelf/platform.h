// From asctune's shelf (Apache-2.0): what the card has, for host code. Cards of one family differ in their cores.
// It asks the acl runtime, which every program with a kernel links. Call it once the device is set.
#pragma once

#include <cstdint>

#include "acl/acl.h"

namespace asctune_shelf {

// `least` stands in where the runtime has no answer.
inline uint32_t DeviceInfo(aclrtDevAttr attribute, uint32_t least) {
    int32_t device = 0;
    int64_t value = 0;
    const bool isKnown = aclrtGetDevice(&device) == ACL_SUCCESS &&
                         aclrtGetDeviceInfo(static_cast<uint32_t>(device), attribute, &value) == ACL_SUCCESS;
    return isKnown && value > 0 ? static_cast<uint32_t>(value) : least;
}

inline uint32_t VectorCores() { return DeviceInfo(ACL_DEV_ATTR_VECTOR_CORE_NUM, 1); }
inline uint32_t CubeCores() { return DeviceInfo(ACL_DEV_ATTR_CUBE_CORE_NUM, 1); }
// CANN 9.0 is reported to answer 0 on the 910B, whose UB is the smallest of the chips that this code runs on.
inline uint32_t UbBytes() { return DeviceInfo(ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE, 192 * 1024); }

}  // namespace asctune_shelf
