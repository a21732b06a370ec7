#include "dedup/plan_file.hpp"

#include <nlohmann/json.hpp>

#include "base/path.hpp"
#include "base/text.hpp"
#include "dedup/facts.hpp"
#include "dedup/leftovers.hpp"
#include "dedup/link_targets.hpp"
#include "dedup/move.hpp"
#include "dedup/move_plan.hpp"
#include "dedup/real_paths.hpp"
#include "text/json_fields.hpp"
#include "text/json_object.hpp"
#include "text/lines.hpp"
#include "walk/places.hpp"

namespace fhash::dedup {
namespace {

constexpr std::string_view plan_format = "fhash-dedup-plan";
constexpr std::uint64_t plan_version = 1;

std::string checked_path(const JsonFields& fields, const std::string& key, std::string path) {
    if (path.empty() || path.size() > limits::path_length || path.find('\0') != path.npos)
        fields.fail(key, "is not a path");
    return path;
}

std::string absolute_path_in(const JsonFields& fields, const std::string& key) {
    std::string path = checked_path(fields, key, fields.name(key));
    if (!path.starts_with('/')) fields.fail(key, "is not an absolute path");
    return path;
}

/// The next line that is neither blank nor a comment.
std::optional<std::string_view> next_action(LineReader& reader) {
    while (const auto line = reader.next()) {
        const std::string_view text = without_leading_blanks(line->text);
        if (!text.empty() && text != "\r" && !text.starts_with('#')) return text;
    }
    return std::nullopt;
}

bool begins_like_plan(const std::string& path) {
    Input input(path);
    try {
        LineReader reader(input);
        const auto json = nlohmann::json::parse(next_action(reader).value_or(""), nullptr, false);
        return json.contains("format") && json["format"] == plan_format;
    } catch (const Failure& failure) {
        if (failure.code() != 0) throw;
        return false;  // it is not even text
    }
}

SavedPlan::Line read_line(const JsonFields& fields, Method method) {
    const std::vector<std::string> roots = fields.names("roots");
    const auto locate = [&](const std::string& key, std::string path) {
        Location location{checked_path(fields, key, std::move(path))};
        for (const std::string& root : roots) {
            if (root.ends_with('/') && location.path.starts_with(root) &&
                (location.follows_last() || root.size() > location.followed))
                location.followed = root.size();
        }
        return location;
    };
    SavedPlan::Line line{.target = locate("path", fields.name("path")),
                         .source = locate("source", fields.name("source")),
                         .bytes = fields.number("bytes")};
    if (line.bytes == 0) fields.fail("bytes", "is 0");
    for (std::string& name : fields.names("other_names"))
        line.other_names.push_back(locate("other_names", std::move(name)));
    if (method == Method::reflink) {
        line.target_offset = fields.number("offset");
        line.source_offset = fields.number("source_offset");
    }
    return line;
}

/// The plan does not tell whether the scan kept to the file systems of its roots, but its files do.
FileSet scan_behind(const SavedPlan& saved) {
    FileSet scan{.operands = {saved.roots.begin(), saved.roots.end()}};
    std::set<std::uint64_t> devices;
    for (const std::string& root : saved.roots) {
        if (const auto status = status_of(root)) devices.insert(status->id.device);
    }
    scan.walk.one_file_system = std::ranges::all_of(saved.lines, [&](const SavedPlan::Line& line) {
        const auto status = status_of(line.target.path);
        return !status || devices.contains(status->id.device);
    });
    return scan;
}

class Replanner {
public:
    Replanner(const PlanOptions& options, Inventory& inventory, Planner& planner)
        : options_(options), inventory_(inventory), files_(inventory.files()), planner_(planner) {}

    void run(const SavedPlan& saved) {
        const bool is_move = options_.method == Method::move;
        if (is_move) {
            for (const std::string& root : saved.roots) inventory_.add_named_folder(root);
            links_.find(inventory_.executor(), scan_behind(saved),
                        [](const std::string&, const std::string&) { return false; });
        }
        for (const SavedPlan::Line& line : saved.lines) add(line);
        if (is_move) plan_saved_moves(inventory_, moves_, options_.destination, planner_);
    }

private:
    void add(const SavedPlan::Line& line) {
        std::vector<Location> names = line.other_names;
        names.insert(names.begin(), line.target);
        std::erase_if(names, [&](const Location& name) { return is_done(name, line.source); });
        if (names.empty()) return;
        const auto target = examine(names.front(), std::span(names).subspan(1));
        const auto source = examine(line.source, {});
        if (!target || !source) return;
        if (options_.method == Method::reflink) return add_reflink(line, *target, *source);
        if (!have_planned_size(line, *target, *source)) return;
        if (options_.method == Method::move)
            return moves_.push_back({target->index, source->index});
        const Group pair{.copies = {{source->index}, {target->index}}};
        planner_.add_hard_links(gather_link_facts(inventory_, resolver_, pair));
    }

    void report_error(const std::string& path, const std::string& problem) {
        inventory_.context().notify()(Severity::error, path + ": " + problem);
    }

    /// Each line gets entries of its own in the list, except that a file's runs share them.
    std::optional<File> examine(const Location& location, std::span<const Location> other_names) {
        if (const auto known = indexes_.find(location.path); known != indexes_.end())
            return known->second ? std::optional(files_[*known->second]) : std::nullopt;
        std::optional<std::size_t> index;
        const auto status = resolver_.status(location);
        if (!status) {
            report_error(location.path, status.error().message);
        } else if (status->type != FileType::file || status->size == 0) {
            report_error(location.path, "has changed since the plan was made");
        } else if (is_fhash_data(location) ||
                   std::any_of(other_names.begin(), other_names.end(),
                               [&](const Location& name) { return is_fhash_data(name); })) {
            report_error(location.path, "is " + std::string(describe(Place::fhash_data)));
        } else {
            const bool is_linked_to =
                is_link_target(location) ||
                std::any_of(other_names.begin(), other_names.end(),
                            [&](const Location& name) { return is_link_target(name); });
            index = files_.add(
                {.location = location, .status = *status, .is_link_target = is_linked_to});
            for (const Location& name : other_names) files_.add_name(name);
        }
        if (options_.method == Method::reflink) indexes_[location.path] = index;
        return index ? std::optional(files_[*index]) : std::nullopt;
    }

    bool is_fhash_data(const Location& location) {
        return places_.is_fhash_data(real_paths_.of(location).or_fail(location.path));
    }

    bool is_link_target(const Location& location) {
        const std::string real = real_paths_.of(location).or_fail(location.path);
        return links_.contains(real, inventory_.named_folder_of(real));
    }

    bool have_planned_size(const SavedPlan::Line& line, const File& target, const File& source) {
        return holds(target, target.status.size == line.bytes) &&
               holds(source, source.status.size == line.bytes);
    }

    bool holds(const File& file, bool condition) {
        if (!condition) report_error(file.path(), "has changed since the plan was made");
        return condition;
    }

    void add_reflink(const SavedPlan::Line& line, const File& target, const File& source) {
        const auto has_range = [&](const File& file, std::uint64_t offset) {
            return holds(file,
                         offset < file.status.size && line.bytes <= file.status.size - offset);
        };
        if (!has_range(target, line.target_offset) || !has_range(source, line.source_offset))
            return;
        add_volume(volumes_, inventory_, resolver_, target);
        add_volume(volumes_, inventory_, resolver_, source);
        planner_.add_reflink({target.position + line.target_offset,
                              source.position + line.source_offset, line.bytes},
                             volumes_);
    }

    /// By an earlier run.
    bool is_done(const Location& name, const Location& source) {
        if (options_.method == Method::reflink) return false;
        const auto status = resolver_.status(name);
        if (options_.method == Method::hardlink) {
            const auto kept = resolver_.status(source);
            return status && kept && status->id == kept->id;
        }
        return !status && status.error().is_absence() &&
               resolver_.status(place_below(options_.destination, name.path));
    }

    const PlanOptions& options_;
    Inventory& inventory_;
    FileList& files_;
    Planner& planner_;
    Resolver resolver_;
    RealPaths real_paths_;
    Places places_;
    LinkTargets links_;
    VolumeMap volumes_;
    std::map<std::string, std::optional<std::size_t>> indexes_;
    std::vector<SavedMove> moves_;
};

}  // namespace

void expect_room_for_plan(const std::string& path) {
    if (path == "-") return;
    const auto status = status_of(path);
    if (!status && !status.error().is_absence()) throw Failure(path, status.error());
    if (status && status->type == FileType::file && status->size > 0 && !begins_like_plan(path))
        throw Failure("--save-plan " + path + ": not a plan of fhash dedup, so it is not replaced");
}

void write_plan(Plan& plan, const FileList& files, Output& output) {
    const std::string here = real_path(".").or_fail("the current folder");
    const Method method = plan.options.method;
    const auto write = [&](const DuplicateRun& step) {
        const File target = files[files.file_at(step.target)];
        const File source = files[files.file_at(step.source)];
        std::vector<Location> locations;
        if (method != Method::reflink) locations = files.other_names(target.index);
        std::vector<std::string> other_names;
        other_names.reserve(locations.size());
        for (const Location& name : locations) other_names.push_back(name.path);
        locations.insert(locations.end(), {target.location, source.location});
        std::set<std::string> roots;
        for (const Location& location : locations) {
            if (!location.follows_last()) roots.insert(location.path.substr(0, location.followed));
        }

        JsonObject json;
        json.text("action", name_of(method))
            .name("path", target.path())
            .name("source", source.path())
            .number("bytes", step.length);
        if (method == Method::reflink) {
            json.number("offset", step.target - target.position)
                .number("source_offset", step.source - source.position);
        }
        if (!other_names.empty()) json.names("other_names", other_names);
        if (method == Method::move) json.name("to", plan.options.destination);
        output.write(json.name("folder", here)
                         .names("roots", {roots.begin(), roots.end()})
                         .text("format", plan_format)
                         .number("version", plan_version)
                         .line());
    };
    plan.steps.drain([&](auto steps) { std::for_each(steps.begin(), steps.end(), write); });
    output.commit();
}

SavedPlan SavedPlan::read(const std::string& path) {
    SavedPlan plan;
    Input input(path);
    LineReader reader(input);
    while (const auto text = next_action(reader)) {
        const std::string_view bare = trimmed(text->substr(0, text->find_last_not_of('\r') + 1));
        if (bare == "{" || bare.starts_with('[') || bare.find('\r') != bare.npos)
            throw Failure(input.name() + ": line " + std::to_string(reader.number()) +
                          ": a plan has one object on each line, as 'jq -c' writes them, and its "
                          "lines end in LF or CRLF");
        Input one = Input::from_memory(input.name(), *text);
        JsonStream stream(one);
        stream.count_lines(reader.number() - 1);
        const nlohmann::json json = JsonFields::parse(stream.value(), stream);
        stream.expect_end();
        const JsonFields fields(json, stream);
        fields.expect_format(plan_format, plan_version);

        const auto method = method_named(fields.text("action"));
        if (!method) fields.fail("action", "is not reflink, hardlink or move");
        const std::string to = method == Method::move ? absolute_path_in(fields, "to") : "";
        const std::string folder = absolute_path_in(fields, "folder");
        if (plan.lines.empty()) {
            plan.options = {.method = *method, .destination = to};
            plan.folder = folder;
        }
        const auto require_same = [&](const std::string& key, bool same) {
            if (!same) fields.fail(key, "is not as in the first line");
        };
        require_same("action", method == plan.options.method);
        require_same("to", to == plan.options.destination);
        require_same("folder", folder == plan.folder);
        plan.lines.push_back(read_line(fields, *method));
        for (const std::string& root : fields.names("roots"))
            plan.roots.insert(root.empty() ? "." : checked_path(fields, "roots", root));
    }
    std::string& destination = plan.options.destination;
    if (!destination.empty()) destination = real_destination(destination);
    return plan;
}

std::vector<Location> SavedPlan::folders() const {
    std::vector<Location> found;
    const auto add = [&](const Location& name) {
        if (found.empty() || found.back().path != parent_path(name.path))
            found.push_back(folder_of(name));
    };
    for (const Line& line : lines) {
        add(line.target);
        std::for_each(line.other_names.begin(), line.other_names.end(), add);
    }
    return found;
}

void replan(const SavedPlan& saved, Inventory& inventory, Planner& planner) {
    Replanner(saved.options, inventory, planner).run(saved);
}

}  // namespace fhash::dedup
