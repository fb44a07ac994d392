// What the review rules find in the sources. They read tokens, so comments and strings count for nothing.
#pragma once

#include "src/workflows/mc2/project.h"

namespace asctune::mc2 {

struct SourceMatch {
    std::string file;
    uint32_t line = 0;
    std::string text;
};
using Sightings = std::vector<SourceMatch>;

struct SourceFacts {
    Sightings architectures;  ///< Those that the build files ask for.
    Sightings hccl;
    Sightings devkit_matmul;
    Sightings shmem_header, udma_transfers, barriers;
    Sightings blaze_header, block_mmad;
    Sightings flushes;
};

SourceFacts read_facts(const Sources& sources);

}  // namespace asctune::mc2
