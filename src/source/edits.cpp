#include "src/source/edits.h"

#include <algorithm>

#include "src/support/encoding.h"
#include "src/support/error.h"
#include "src/support/process.h"

namespace asctune {
namespace {

/// How a file is saved. Whoever proposes an edit thinks in LF and UTF-8, and may copy pieces of the file.
class Style {
public:
    explicit Style(const std::string& text) : text_(text), is_utf8_(is_utf8(text)) {
        const size_t with_return = text.size() - replace_all(text, "\r\n", "\n").size();
        has_crlf_ = 2 * with_return > static_cast<size_t>(std::ranges::count(text, '\n'));
    }

    [[nodiscard]] Edit fitted(Edit edit) const {
        const size_t end = whole(edit.offset + edit.length);
        edit.offset = whole(edit.offset);
        edit.length = end - edit.offset;
        if (!is_utf8_) edit.text = in_gbk(edit.text);
        if (!has_crlf_) return edit;
        std::erase(edit.text, '\r');
        edit.text = replace_all(edit.text, "\n", "\r\n");
        return edit;
    }

private:
    /// The nearest place that parts no CRLF, and leaves a byte-order mark at the start.
    [[nodiscard]] size_t whole(size_t offset) const {
        constexpr std::string_view kMark = "\xEF\xBB\xBF";
        if (offset < kMark.size() && text_.starts_with(kMark)) return kMark.size();
        return offset > 0 && offset < text_.size() && text_.compare(offset - 1, 2, "\r\n") == 0 ? offset - 1 : offset;
    }

    /// What was copied from the file is in its encoding already.
    [[nodiscard]] std::string in_gbk(const std::string& text) const {
        const auto is_wide = [](unsigned char letter) { return letter >= 0x80; };
        std::string result;
        for (auto at = text.begin(); at != text.end();) {
            const auto begin = std::find_if(at, text.end(), is_wide);
            result.append(at, begin);
            at = std::find_if_not(begin, text.end(), is_wide);
            const std::string run(begin, at);
            result += is_utf8(run) && !contains(text_, run) ? as_gbk(run) : run;
        }
        return result;
    }

    std::string text_;
    bool is_utf8_;
    bool has_crlf_ = false;
};

}  // namespace

Sources apply_edits(const Sources& sources, std::vector<Edit> edits) {
    const auto place = [](const Edit& edit) { return std::tie(edit.offset, edit.file); };
    std::ranges::stable_sort(edits, std::greater(), place);
    edits.erase(std::ranges::unique(edits, {}, place).begin(), edits.end());
    const auto before = [&](const std::string& file) { return sources.contains(file) ? sources.at(file) : ""; };
    Sources changed;
    std::map<std::string, Style> styles;
    for (const Edit& proposed : edits) {
        const Edit edit = styles.try_emplace(proposed.file, before(proposed.file)).first->second.fitted(proposed);
        changed.try_emplace(edit.file, before(edit.file)).first->second.replace(edit.offset, edit.length, edit.text);
    }
    std::erase_if(changed, [&](const auto& file) { return file.second == before(file.first); });
    return changed;
}

std::string unified_diff(const Sources& before, const Sources& changed) {
    const ScratchFolder scratch;
    std::string diff;
    for (const auto& [file, text] : changed) {
        const bool is_new = !before.contains(file);
        write_file(scratch.path() / "old", is_new ? "" : before.at(file));
        write_file(scratch.path() / "new", text);
        const Exit exit =
            run_command({.arguments = {"diff", "-u", "--text", "--label", is_new ? "/dev/null" : "a/" + file, "--label",
                                       "b/" + file, "old", "new"},
                         .folder = scratch.path()});
        if (exit.code > 1) throw InputError("diff {}", exit.describe());
        diff += exit.output;
    }
    return diff;
}

}  // namespace asctune
