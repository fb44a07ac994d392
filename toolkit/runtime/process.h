// The virtual cards of this process, and what happens to their findings.
#pragma once

#include "npu/exec/device.h"

namespace asctune::runtime {

inline constexpr int32_t kCardCount = 8;

const npu::Settings& settings();

/// The chip of every card: the one in the settings, or the default for the program's architecture.
const npu::Chip& chip();

/// A card starts when it is first asked for.
npu::Device& card(int32_t index);
/// The card whose memory holds `address`, or null.
npu::Device* owner_of(const void* address);

/// The card with which this process is a rank, or null.
npu::Device*& card_of_rank();

/// Puts device memory out of the host's reach again, once a call has finished with it.
void seal_cards();

/// Reports a fault in a host call, once for each site.
void report(const npu::Finding& finding);
void report(npu::FindingKind kind, const npu::Site* site, std::string message, std::string fix);

}  // namespace asctune::runtime
