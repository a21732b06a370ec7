#include "baseline/inspect.hpp"

#include "manifest/manifest_reader.hpp"
#include "sign/minisign_text.hpp"
#include "sign/signature.hpp"

namespace fhash {
namespace {

std::string signer_of(const std::string& manifest) {
    const std::string path = signature_path(manifest, signature_suffix);
    const auto text = minisign::read_text(path);
    if (!text && !text.error().is_absence()) throw Failure(path, text.error());
    return text ? key_id_text(Signature::parse(*text, path).key_id) : "";
}

}  // namespace

ManifestFacts inspect(Executor& executor, const std::string& manifest, const std::string& state,
                      const Trust& trust) {
    Input input = open_manifest(manifest, trust, say_nothing);
    ManifestReader reader(input, &executor);
    const Header& header = reader.header();
    trust.check_generation(input, header.generation);
    ManifestFacts facts{
        .header = header,
        .root = input.location().empty() ? header.root : recorded_root(header, input.location()),
        .signer = manifest == "-" ? "" : signer_of(manifest),
        .is_signature_checked = trust.key.has_value()};
    Shard shard;
    if (!state.empty()) {
        const ScrubState& scrub =
            facts.state.emplace(ScrubState::read_of_tree(state, facts.root, header.root));
        shard = Shard::parse(scrub.shard).or_fail(state);
    }
    reader.tolerate_damage(executor.context().notify());
    while (const auto entry = reader.next()) {
        if (!entry->is_file()) continue;
        const auto add_to = [&](ManifestFacts::Amount& amount) {
            ++amount.files;
            amount.bytes += entry->size.value_or(0);
        };
        add_to(facts.recorded);
        if (entry->corrupt) facts.marked_corrupt.push_back(entry->path);
        if (!facts.state || !shard.holds(entry->path)) continue;
        add_to(facts.to_scrub);
        if (entry->path <= facts.state->position) add_to(facts.scrubbed);
    }
    facts.entries = reader.count();
    return facts;
}

}  // namespace fhash
