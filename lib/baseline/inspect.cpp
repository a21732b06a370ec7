#include "baseline/inspect.hpp"

#include "baseline/baseline.hpp"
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

ManifestFacts inspect(Executor& executor, const std::string& manifest, std::string state,
                      const Trust& trust) {
    Baseline baseline(executor, manifest, Baseline::Access::read, trust);
    const Header& header = baseline.header();
    ManifestFacts facts{.header = header,
                        .root = baseline.folder().path().empty() ? header.root : baseline.root(),
                        .signer = manifest == "-" ? "" : signer_of(baseline.path()),
                        .is_signature_checked = trust.key.has_value()};
    baseline.damage().known().for_each([&](const KnownDamage::Row& row) {
        if (row.state == KnownDamage::State::corrupt) facts.corrupt.insert(row.bad.path);
        if (row.state == KnownDamage::State::held) facts.held.insert(row.bad.path);
    });

    if (const std::string own = baseline.folder()[BaselineFolder::Part::state];
        state.empty() && status_of(own))
        state = own;
    Shard shard;
    if (!state.empty()) {
        const ScrubState& scrub =
            facts.state.emplace(ScrubState::read_of_tree(state, facts.root, header.root));
        shard = Shard::parse(scrub.shard).or_fail(state);
    }
    const auto reader = baseline.records();
    reader->tolerate_damage(baseline.notify());
    while (const auto entry = reader->next()) {
        if (!entry->is_file()) continue;
        const auto add_to = [&](ManifestFacts::Amount& amount) {
            ++amount.files;
            amount.bytes += entry->size.value_or(0);
        };
        add_to(facts.recorded);
        if (entry->corrupt && !facts.held.contains(entry->path)) facts.corrupt.insert(entry->path);
        if (!facts.state || !shard.holds(entry->path)) continue;
        add_to(facts.to_scrub);
        if (entry->path <= facts.state->position) add_to(facts.scrubbed);
    }
    facts.entries = reader->count();
    return facts;
}

}  // namespace fhash
