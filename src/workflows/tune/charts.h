// The figures of the HTML report, as inline SVG.
#pragma once

#include "src/optimise/search/study.h"
#include "src/support/document/document.h"

namespace asctune {

Figure speedup_chart(const Study& study);
/// How busy each pipe is, for each case, before and after.
Figure pipe_chart(const Study& study, Language language);
/// Both axes are relative to the chip's peaks, so all dtypes share one roof.
Figure roofline_chart(const Study& study, Language language);
/// The pipes of the first cores. Empty if the launch has no spans.
Figure timeline_chart(const Launch& launch);

}  // namespace asctune
