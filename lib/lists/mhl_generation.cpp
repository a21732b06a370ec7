#include "lists/mhl_generation.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/path.hpp"
#include "fs/listing.hpp"
#include "sign/destination.hpp"
#include "text/xml.hpp"

namespace fhash {
namespace {

constexpr std::string_view xml_declaration = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

/// A line that holds one element.
std::string xml_line(std::size_t depth, std::string_view name, std::string_view text,
                     std::string_view attributes = "") {
    return fmt::format("{0}<{1}{2}>{3}</{1}>\n", std::string(2 * depth, ' '), name, attributes,
                       xml_escaped(text));
}

std::string xml_block(std::size_t depth, std::string_view name, std::string_view lines,
                      std::string_view attributes = "") {
    return fmt::format("{0}<{1}{2}>\n{3}{0}</{1}>\n", std::string(2 * depth, ' '), name, attributes,
                       lines);
}

std::string digest_line(std::size_t depth, const Checksum& checksum, std::string_view attributes) {
    return xml_line(depth, mhl_element_name(*checksum.algorithm), mhl_digest_text(checksum),
                    attributes);
}

std::string link_lines(std::size_t depth, const std::string& path, const Digest& c4) {
    return xml_line(depth, "path", path) + digest_line(depth, {&c4_algorithm(), c4}, "");
}

std::string chain_text(const std::vector<MhlLink>& generations) {
    std::string lines;
    for (const MhlLink& link : generations) {
        lines += xml_block(1, "hashlist", link_lines(2, link.path, link.c4),
                           fmt::format(" sequencenr=\"{}\"", link.generation));
    }
    return std::string(xml_declaration) +
           xml_block(0, "ascmhldirectory", lines, " xmlns=\"urn:ASC:MHL:DIRECTORY:v2.0\"");
}

std::string manifest_name(std::uint64_t generation, std::string_view folder, Timestamp time) {
    constexpr std::size_t longest_folder_name = 200;
    std::string stamp = time.to_seconds();
    std::erase(stamp, ':');
    stamp[stamp.find('T')] = '_';
    return fmt::format("{:04}_{}_{}.mhl", generation,
                       folder.empty() || !fits_xml(folder)
                           ? "folder"
                           : shortened_name(folder, longest_folder_name),
                       stamp);
}

std::string host_name() {
    utsname system{};
    return uname(&system) == 0 && fits_xml(system.nodename) ? system.nodename : "";
}

}  // namespace

MhlGeneration::MhlGeneration(const std::string& root, MhlChain chain, const MhlCreator& creator,
                             Scratch& scratch)
    : manifests_(join_path(root, join_path(chain.folder, mhl_folder_name))),
      chain_(std::move(chain)),
      creator_(creator),
      date_(" hashdate=\"" + creator.time.to_seconds() + '"'),
      records_(scratch) {
    // Hours of reading are not to end in "read-only file system".
    const std::string place(status_of(manifests_) ? manifests_ : parent_path(manifests_));
    if (access(place.c_str(), W_OK) != 0) throw Failure("cannot write in " + place, Error::last());
}

std::string MhlGeneration::inner(const std::string& path) const {
    return folder().empty() ? path : path.substr(folder().size() + 1);
}

std::string MhlGeneration::path_element(const Entry& entry) const {
    std::string attributes;
    if (entry.is_file() && entry.size) attributes = fmt::format(" size=\"{}\"", *entry.size);
    if (entry.mtime) attributes += " lastmodificationdate=\"" + entry.mtime->to_seconds() + '"';
    return xml_line(3, "path", inner(entry.path), attributes);
}

void MhlGeneration::add_file(const Entry& file, const Listed* expected) {
    const bool has_failed =
        expected != nullptr && !file.checksums.match(expected->entry().checksums);
    // Other tools want an original under each name that a file has had.
    const bool is_respelt = expected != nullptr && expected->path != file.path && !has_failed;
    std::string lines = path_element(file);
    const AlgorithmList order = mhl_algorithms();
    for (std::size_t i = 0; i < order.size(); ++i) {
        const Checksum* const found = file.checksums.find(order[i]);
        const Checksum* const known =
            expected != nullptr ? expected->checksum_by(order[i]) : nullptr;
        if (found == nullptr || (has_failed && known == nullptr)) continue;
        std::string_view action = expected == nullptr || is_respelt ? "original" : "verified";
        if (known != nullptr && known->digest != found->digest) action = "failed";
        lines += digest_line(3, *found, fmt::format(" action=\"{}\"{}", action, date_));
    }
    if (expected != nullptr && expected->path != file.path &&
        (folder().empty() || is_within(expected->path, folder())))
        lines += xml_line(3, "previousPath", inner(expected->path));
    records_.add(xml_block(2, "hash", lines));
}

void MhlGeneration::add_folder(const Entry& entry, const MhlFolderDigests& digests) {
    const auto block = [&](std::string_view name, const Checksums& checksums) {
        std::string lines;
        for (std::size_t i = 0; i < checksums.size(); ++i)
            lines += digest_line(4, checksums[i], date_);
        return xml_block(3, name, lines);
    };
    const std::string lines =
        block("content", digests.content) + block("structure", digests.structure);
    if (entry.path != folder()) {
        records_.add(xml_block(2, "directoryhash", path_element(entry) + lines));
    } else {
        root_hash_ = xml_block(2, "roothash", lines);
    }
}

void MhlGeneration::add_reference(const MhlLink& manifest) {
    references_ +=
        xml_block(2, "hashlistreference", link_lines(3, inner(manifest.path), manifest.c4));
}

MhlLink MhlGeneration::commit(const std::optional<SecretKey>& key, const Notify& notify) {
    if (mkdir(manifests_.c_str(), 0777) != 0 && errno != EEXIST)
        throw Failure("cannot make " + manifests_, Error::last());
    sync_folder_of(manifests_);
    const std::string chain_path = join_path(manifests_, mhl_chain_name);
    Destination chain(chain_path, key, notify);
    expect_no_newer_generation();
    if (!status_of(chain_path)) {
        // To every reader, a manifest without a chain is a broken history.
        Output empty(chain_path);
        empty.write(chain_text({}));
        empty.commit();
    }

    MhlLink link{.generation = chain_.generations.size() + 1};
    link.path = manifest_name(link.generation, base_name(parent_path(real_root(manifests_))),
                              creator_.time);
    Output manifest(join_path(manifests_, link.path));
    write_manifest(manifest);
    manifest.sync();
    Input written(manifest.temporary_path());
    link.c4 = c4_of(written);
    written.close();

    chain_.generations.push_back(link);
    chain.output().write(chain_text(chain_.generations));
    chain.output().flush();  // so that a full disk stops it before the manifest is in place
    const DeferInterrupts until_chained;
    manifest.commit();
    chain.commit();
    link.path = join_path(join_path(folder(), mhl_folder_name), link.path);
    return link;
}

/// Also removes what killed runs have left.
void MhlGeneration::expect_no_newer_generation() const {
    const std::string chain_path = join_path(manifests_, mhl_chain_name);
    const Listing names = Listing::of(manifests_).or_fail(manifests_);
    for (std::size_t i = 0; i < names.size(); ++i) {
        const std::string path = join_path(manifests_, names[i].text);
        if (is_temporary_name(names[i].text) && is_stale(path, chain_path)) unlink(path.c_str());
        if (mhl_generation_of(names[i].text).value_or(0) > chain_.generations.size())
            throw Failure(path + ": was added meanwhile, so this generation is not; run again");
    }
}

void MhlGeneration::write_manifest(Output& output) const {
    std::string patterns;
    for (const std::string& pattern : chain_.ignored) patterns += xml_line(3, "pattern", pattern);
    output.write(xml_declaration);
    output.write("<hashlist version=\"2.0\" xmlns=\"urn:ASC:MHL:v2.0\">\n");
    output.write(xml_block(1, "creatorinfo",
                           xml_line(2, "creationdate", creator_.time.to_seconds()) +
                               xml_line(2, "hostname", host_name()) +
                               xml_line(2, "tool", "fhash",
                                        " version=\"" + xml_escaped(creator_.tool_version) + '"')));
    output.write(xml_block(
        1, "processinfo",
        xml_line(2, "process", creator_.process) + root_hash_ + xml_block(2, "ignore", patterns)));
    if (!records_.empty()) {
        output.write("  <hashes>\n");
        Spool<std::string>::Reader reader(records_);
        while (const std::string* const record = reader.next()) output.write(*record);
        output.write("  </hashes>\n");
    }
    if (!references_.empty()) output.write(xml_block(1, "references", references_));
    output.write("</hashlist>\n");
}

}  // namespace fhash
