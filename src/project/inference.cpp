#include "src/project/inference.h"

#include <nlohmann/json.hpp>
#include <regex>

#include "src/project/cases/cases_csv.h"
#include "src/project/program_interface.h"
#include "src/source/file_kinds.h"
#include "src/source/tokens.h"

namespace asctune {
namespace {

bool defines_main(const std::string& source) {
    const Tokens tokens(source);
    for (size_t index = 1; index < tokens.size(); ++index) {
        if (tokens.is(index, {"main"}) && tokens.is(index + 1, {"("}) && tokens.is_name(index - 1)) return true;
    }
    return false;
}

class Inference {
public:
    Inference(const Snapshot& snapshot, const fs::path& cases_file)
        : snapshot_(snapshot), has_cases_(!cases_file.empty()) {
        for (const auto& [file, text] : snapshot.sources) {
            if (is_translation_unit(file) && defines_main(text)) mains_.push_back(file);
        }
        if (has_cases_) sample_ = read_cases(cases_file).front();
    }

    InferredConfig infer() {
        infer_build();
        ProgramInterface program = read_interface(mains_.empty() ? "" : snapshot_.sources.at(mains_.front()), sample_);
        const auto generator = script("gen_data.py");
        // Demos that have a generator run it, and the program, from a build folder beside their scripts.
        const std::string up = generator && snapshot_.sources.contains(kCMakeFile) ? "../" : "";
        // A program that is a part of a larger tree names files there, which a private copy cannot hold.
        const auto is_outside = [&](const fs::path& file) {
            return file.is_absolute() || !is_inside((up.empty() ? "." : "build") / file, ".");
        };
        if (std::erase_if(program.inputs, is_outside) + std::erase_if(program.outputs, is_outside) > 0)
            open("The program names files outside this folder. They are left out of run.inputs and run.outputs.");
        const auto golden = golden_script();
        const bool generates = generator && !golden;
        result_.text += "\n[run]\n";
        infer_command(program);
        if (!up.empty()) set("workdir", "build");
        if (generates) set("prepare", fmt::format("python3 {}{}{}", up, *generator, sizes_for(*generator, program)));
        if (generates != has_cases_ && !program.inputs.empty()) set("inputs", program.inputs);
        if (!program.outputs.empty()) set("outputs", program.outputs);
        result_.text += "\n[check]\n";
        if (golden) {
            set("golden", *golden);
        } else if (!generates || !infer_verifier(program, *generator, up)) {
            open(
                "No reference was found, so the baseline's output stands for it. Add check.golden to check the "
                "baseline too.");
        }
        return result_;
    }

private:
    /// JSON's strings and lists are TOML's too.
    void set(const char* key, const nlohmann::json& value) {
        result_.text +=
            fmt::format("{} = {}\n", key, value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    }
    void open(const std::string& point) { result_.open_points.push_back(point); }

    [[nodiscard]] std::optional<std::string> script(const std::string& name) const {
        for (const std::string& file : {name, "scripts/" + name, "script/" + name}) {
            if (snapshot_.files.contains(file)) return file;
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<std::string> golden_script() const {
        auto file = script("golden.py");
        return file && has_cases_ && contains(read_file(snapshot_.root / *file), "def golden(") ? file : std::nullopt;
    }

    /// The file with main(), and the other files that nothing includes, except for bindings to PyTorch.
    [[nodiscard]] Strings translation_units() const {
        Strings units = {mains_.front()};
        for (const auto& [file, text] : snapshot_.sources) {
            const std::string quoted = fs::path(file).filename().string() + "\"";
            const bool included = std::ranges::any_of(snapshot_.sources, [&](const auto& other) {
                return is_source_file(other.first) && contains(other.second, quoted);
            });
            if (is_translation_unit(file) && !included && !defines_main(text) && !contains(text, "torch"))
                units.push_back(file);
        }
        return units;
    }

    void infer_build() {
        result_.text += "[build]\n";
        const std::string cmake = cmake_text(snapshot_.sources);
        if (mains_.empty()) open("No source defines main(). asctune needs a program that launches the kernel.");
        if (mains_.size() > 1) {
            open(fmt::format("Several sources define main(): {}. Check that [build] picks the right one.",
                             join(mains_, ", ")));
        }
        if (mains_.empty() || !cmake.empty()) {
            std::smatch match;
            if (std::regex_search(cmake, match, std::regex(R"(add_executable\s*\(\s*([\w.-]+)\s)")))
                set("target", match.str(1));
            return;
        }
        set("sources", translation_units());
        std::set<std::string> folders;
        for (const auto& [file, text] : snapshot_.sources) {
            if (is_source_file(file) && contains(file, "/")) folders.insert(fs::path(file).parent_path());
        }
        if (!folders.empty()) set("include_dirs", folders);
    }

    void infer_command(const ProgramInterface& program) {
        const std::string arguments = join(program.arguments, " ");
        set("command", has_cases_ && !arguments.empty() ? "{exe} " + arguments : "{exe}");
        if (arguments.empty() && has_cases_) {
            open("The program takes no arguments. Map each case to its size constants under [build.constants].");
        } else if (arguments.empty()) {
            open("The program's shape is fixed, so it is one case.");
        } else if (!has_cases_) {
            open(fmt::format(
                "The program reads arguments, but there is no cases.csv. Add one, and then set run.command, "
                "probably to \"{{exe}} {}\".",
                arguments));
        } else if (contains(arguments, "{TODO")) {
            open("Replace each {TODO_...} in run.command with a placeholder or a value.");
        } else {
            open("run.command is a guess from the names in main(). Check it.");
        }
    }

    /// A generator that reads arguments is given the program's own, without the files.
    [[nodiscard]] std::string sizes_for(const std::string& generator, const ProgramInterface& program) const {
        std::string sizes;
        if (!has_cases_ || !contains(read_file(snapshot_.root / generator), "argv")) return sizes;
        for (const std::string& argument : program.arguments) {
            if (!argument.starts_with("{in") && !argument.starts_with("{out")) sizes += " " + argument;
        }
        return sizes;
    }

    bool infer_verifier(const ProgramInterface& program, const std::string& generator, const std::string& up) {
        const auto verifier = script("verify_result.py");
        if (!verifier) return false;
        std::string command = fmt::format("python3 {}{}", up, *verifier);
        if (contains(read_file(snapshot_.root / *verifier), "argv")) {
            const bool known =
                program.outputs.size() == 1 && contains(read_file(snapshot_.root / generator), "golden.bin");
            if (!known) {
                open(fmt::format("The arguments of {} are not known. Set check.command to use it.", *verifier));
                return false;
            }
            const fs::path output = program.outputs.front();
            command += fmt::format(" {} {}", output.string(), (output.parent_path() / "golden.bin").string());
        }
        set("command", command);
        return true;
    }

    const Snapshot& snapshot_;
    bool has_cases_;
    Case sample_;
    Strings mains_;
    InferredConfig result_;
};

}  // namespace

InferredConfig infer_config(const Snapshot& snapshot, const fs::path& cases_file) {
    return Inference(snapshot, snapshot.cases_file(cases_file)).infer();
}

std::string cmake_text(const Sources& sources) {
    const auto file = sources.find(kCMakeFile);
    std::string text;
    for (const std::string& line : split(file == sources.end() ? "" : file->second, "\n")) {
        text += line.substr(0, line.find('#')) + "\n";
    }
    return trim(text);
}

std::string first_arch_in(const std::string& text) {
    std::smatch match;
    if (!std::regex_search(text, match, std::regex("(dav-2201|Ascend910B)|dav-3510|Ascend950"))) return "";
    return match[1].matched ? "dav-2201" : "dav-3510";
}

}  // namespace asctune
