// The shapes that figures are drawn with. Their colours are classes of style.css.
#pragma once

#include "src/support/document/document.h"

namespace asctune {

class Svg {
public:
    static constexpr double kWidth = 1100;

    void text(double x, double y, const std::string& text, const char* anchor = "start") {
        body_ +=
            fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, escape_html(text));
    }
    void bar(double x, double y, double width, double height, std::string_view kind, const std::string& tip = "") {
        body_ += fmt::format(
            R"(<rect x="{:.1f}" y="{:.1f}" width="{:.2f}" height="{:.1f}" class="{}"><title>{}</title></rect>)", x, y,
            width, height, escape_html(kind), escape_html(tip));
    }
    void dot(double x, double y, std::string_view kind, const std::string& tip) {
        body_ += fmt::format(
            R"(<circle cx="{:.1f}" cy="{:.1f}" r="4.5" opacity="0.8" class="{}"><title>{}</title></circle>)", x, y,
            kind, escape_html(tip));
    }
    void line(double x1, double y1, double x2, double y2, std::string_view kind = "") {
        body_ +=
            fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" class="{}"/>)", x1, y1, x2, y2, kind);
    }
    [[nodiscard]] Figure finish(double height) const {
        return {fmt::format("<svg viewBox=\"0 0 {} {}\" role=\"img\">{}</svg>\n", kWidth, height, body_)};
    }

private:
    std::string body_;
};

}  // namespace asctune
