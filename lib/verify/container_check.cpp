#include "verify/container_check.hpp"

#include "base/path.hpp"
#include "compare/judge.hpp"
#include "sign/signature.hpp"
#include "source/list_operand.hpp"
#include "source/manifest_operand.hpp"
#include "verify/diff.hpp"
#include "verify/list_verifier.hpp"

namespace fhash {
namespace {

constexpr std::string_view packed_manifest_name = "manifest.json";

bool may_be_record(std::string_view path) {
    std::string_view name = base_name(path);
    if (name.ends_with(signature_suffix)) name.remove_suffix(signature_suffix.size());
    return std::ranges::count(path, '/') <= 1 &&
           (name == packed_manifest_name || is_bag_tag_file(name));
}

bool has_at_top(Container& file, std::string_view name) {
    const std::string path = join_path(file.top_folder(), name);
    return file.members().content_of(path).has_value();
}

std::string container_above(const std::string& path) {
    if (const auto status = status_of(path); status || status.error().code != ENOTDIR) return "";
    for (std::size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string::npos;) {
        if (Container::is_at(path.substr(0, slash))) return path.substr(0, slash);
    }
    return "";
}

void for_each_entry(EntrySource& source, const std::function<void(Entry&)>& visit) {
    for (Entries batch; !(batch = source.next_batch()).empty();)
        std::ranges::for_each(batch, visit);
}

}  // namespace

ContainerCheck::ContainerCheck(Executor& executor, ContainerOperand& container,
                               const VerifyRequest& request, NamedPaths& only, Tally& tally)
    : executor_(executor),
      notify_(executor.context().notify()),
      container_(container),
      request_(request),
      only_(only),
      tally_(tally) {
    if (request.scrub || !request.shard.is_whole())
        throw Failure(container.name() +
                      ": a tar or zip file cannot be scrubbed or checked in shards");
    tally_.begin_input();
}

std::optional<std::uint64_t> ContainerCheck::against(Operand& record) {
    if (record.baseline() != nullptr) return check_manifest(record);
    if (ListOperand* const list = record.list()) {
        check_list(*list);
        return std::nullopt;
    }
    const Bag bag = Bag::read(record.name(), request_.trust, notify_);
    container_.set_folder(container_.file().members().find(bag_declaration_name)
                              ? ""
                              : container_.file().top_folder());
    check_bag(bag);
    return std::nullopt;
}

bool ContainerCheck::has_own_record() {
    Container& file = container_.file();
    file.will_open = may_be_record;
    return has_at_top(file, bag_declaration_name) || has_at_top(file, packed_manifest_name);
}

std::optional<std::uint64_t> ContainerCheck::against_own_record() {
    Container& file = container_.file();
    if (!has_own_record())
        throw Failure(file.name() + ": holds no manifest.json and no bag; 'fhash diff FOLDER " +
                      file.name() +
                      "' compares it with a folder, and --expect checks the file itself");
    const std::string folder = file.top_folder();
    if (!has_at_top(file, bag_declaration_name)) return check_packed_manifest(folder);
    container_.set_folder(folder);
    BagFolder tag_files{.name = folder.empty() ? file.name() : join_path(file.name(), folder)};
    for_each_entry(*container_.entries({}), [&](const Entry& entry) {
        if (is_bag_tag_file(entry.path)) tag_files.names.emplace(entry.path, entry.is_file());
    });
    tag_files.open = [&](const std::string& name, bool is_signed) {
        return open_member(join_path(folder, name), is_signed);
    };
    tag_files.contains = [&](const std::string& path) { return container_.contains(path); };
    check_bag(Bag::read(tag_files, notify_));
    return std::nullopt;
}

Input ContainerCheck::open_member(const std::string& path, bool is_signed) {
    const std::string signature = path + std::string(signature_suffix);
    const auto places = container_.file().open({path, signature});
    const auto open = [&](const std::string& member) {
        return Input(places.at(member).path, scratch_copy(places.at(member)));
    };
    Input input = open(path);
    if (!is_signed) return input;
    if (const auto& key = request_.trust.key) {
        if (!places.contains(signature)) throw Untrusted(input.name() + ": has no signature");
        check_signature(input, open(signature), *key);
    } else if (places.contains(signature)) {
        notify_(Severity::note,
                input.name() + " is signed, but without --pubkey that is not checked");
    }
    if (base_name(path) != packed_manifest_name)
        request_.trust.check_generation(input, std::nullopt);
    return input;
}

std::uint64_t ContainerCheck::check_packed_manifest(const std::string& folder) {
    const std::string path = join_path(folder, packed_manifest_name);
    auto input = std::make_shared<Input>(open_member(path, true));
    const auto manifest = manifest_operand(executor_, "-", input, {.trust = &request_.trust});
    const Header& header = manifest->baseline()->header();
    std::string way = header.root;
    if (way.starts_with('/')) way = header.home.empty() ? "." : relative_path(way, header.home);
    const std::string root = normal_path(join_path(folder, way));
    if (root != "." && !is_plain_relative(root))
        throw Failure(input->name() + " is the manifest of " + header.root +
                      ", which is not inside " + container_.name());
    container_.set_folder(root == "." ? "" : root);
    if (way == ".") container_.set_manifest(std::string(packed_manifest_name));
    if (way == "..") container_.set_manifest(path);
    return check_manifest(*manifest);
}

std::uint64_t ContainerCheck::check_manifest(Operand& manifest) {
    const Baseline& baseline = *manifest.baseline();
    request_.trust.check_generation(baseline.input(), baseline.header().generation);
    diff_entries(executor_, manifest, container_,
                 {.trust = request_.trust, .content_only = request_.content_only}, only_, tally_);
    demand_something_verified(tally_, baseline.name(), false, notify_);
    return baseline.header().generation;
}

/// True if it is as listed.
bool ContainerCheck::check_file(Entry listed) {
    if (tally_.should_stop() || !selection_.covers(listed.path)) return false;
    only_.notice(listed.path);
    auto member = container_.find(listed.path);
    Verdict verdict = judge({std::move(listed), std::move(member)}, {});
    const bool is_ok = verdict.status == Status::ok;
    tally_.add(std::move(verdict));
    return is_ok;
}

void ContainerCheck::check_unlisted(const std::function<bool(const Entry&)>& is_unlisted,
                                    const WalkOptions& walk) {
    for_each_entry(*container_.entries(walk), [&](Entry& member) {
        if (member.is_folder() || !selection_.covers(member.path) || !is_unlisted(member)) return;
        only_.notice(member.path);
        if (!tally_.should_stop()) tally_.add(judge({.after = std::move(member)}, {}));
    });
}

void ContainerCheck::check_list(ListOperand& list) {
    request_.trust.check_generation(list.input(), std::nullopt);
    selection_.paths = only_.resolve_for_list("");
    container_.align_with(list);
    list.align_with(container_);
    AlgorithmList algorithms;
    for_each_entry(*list.sorted_entries({}, container_), [&](const Entry& file) {
        for (std::size_t i = 0; i < file.checksums.size(); ++i)
            algorithms.add(*file.checksums[i].algorithm);
    });
    container_.read_by(algorithms);
    for_each_entry(*list.sorted_entries({}, container_),
                   [&](Entry& file) { check_file(std::move(file)); });
    if (const Catalog* const catalog = list.catalog(); catalog != nullptr && catalog->is_complete)
        check_unlisted([&](const Entry& member) { return !list.contains(member.path); },
                       {.excludes = catalog->ignored});
    if (tally_.count(Status::ok) == 0 && tally_.count(Status::modified) > 0)
        list.warn_of_guessed_algorithm();
    demand_something_verified(tally_, list.name(), false, notify_);
}

void ContainerCheck::check_bag(const Bag& bag) {
    selection_.paths = only_.resolve("");
    AlgorithmList algorithms;
    for (const BagFiles* files : {&bag.tag_files, &bag.payload}) {
        for (const auto& [path, checksums] : *files) {
            for (const Checksum& checksum : checksums) algorithms.add(*checksum.algorithm);
        }
    }
    container_.read_by(algorithms);
    bool all_match = true;
    for (const BagFiles* files : {&bag.tag_files, &bag.payload}) {
        // Sound tag files do not make up for a payload that is all gone.
        if (!files->empty() && only_.empty()) tally_.begin_input();
        for (const auto& [path, checksums] : *files)
            all_match &= check_file(Listed{.path = path, .checksums = checksums}.entry());
    }
    PayloadOxum found;
    check_unlisted([&](const Entry& member) {
        if (!is_within(member.path, bag_payload_folder)) return false;
        if (!bag.payload.contains(member.path)) return true;
        found = {found.bytes + member.size.value_or(0), found.files + 1};
        return false;
    });
    if (all_match && bag.oxum && bag.oxum != found && only_.empty())
        notify_(Severity::error, bag.oxum->mismatch(container_.name(), found));
    demand_something_verified(tally_, container_.name(), false, notify_);
}

void heed_packed_record(Executor& executor, const std::string& path) {
    ContainerOperand container(executor, path, nullptr);
    std::string damaged;
    Tally tally({}, [&](const Verdict& verdict) {
        if (verdict.status == Status::corrupt || verdict.is_held())
            damaged = verdict.subject().path;
    });
    const VerifyRequest request;
    NamedPaths all("", {});
    try {
        ContainerCheck check(executor, container, request, all, tally);
        if (check.has_own_record()) check.against_own_record();
    } catch (const Failure& failure) {
        executor.context().notify()(
            Severity::warning,
            std::string("the manifest or bag inside it is not used: ") + failure.what());
    }
    if (!damaged.empty())
        throw Failure(container.name() + ": " + damaged +
                      " differs from the manifest or bag that is packed with it, so nothing was "
                      "recorded; 'fhash verify " +
                      container.name() + "' names all");
}

std::string container_recorded_by(Operand& record, const std::vector<std::string>& only) {
    if (record.baseline() != nullptr) return Container::is_at(record.root()) ? record.root() : "";
    ListOperand* const list = record.list();
    if (list == nullptr || list->catalog() != nullptr || list->location().empty()) return "";
    std::string file;
    try {
        ListReader lines = list->reader(say_nothing);
        std::optional<Listed> line = lines.next();
        if (line) file = container_above(only.empty() ? line->path : only.front());
        while (!file.empty() && line && is_within(line->path, file)) line = lines.next();
        if (file.empty() || !line) return file;
    } catch (const Failure&) {
        return "";  // the check of the list says what is wrong with it
    }
    throw Failure(list->name() + ": has members of " + file + " among other files; --root " + file +
                  " --strip " + file + "/ checks those");
}

}  // namespace fhash
