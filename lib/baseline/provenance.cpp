#include "baseline/provenance.hpp"

#include <map>

namespace fhash {

Provenance Provenance::read(const JsonFields& line) {
    const JsonFields json = line.object("provenance");
    Provenance provenance{.by = json.names("by"),
                          .scope = json.names("scope"),
                          .generation = line.number("generation"),
                          .time = line.time("time")};
    if (json.has("since")) provenance.since = json.time("since");
    if (!json.has("packages")) return provenance;
    for (const JsonFields& change : json.objects("packages")) {
        const auto version = [&](const char* key) {
            return change.has(key) ? change.name(key) : "";
        };
        provenance.packages.push_back(
            {change.text("action"), change.name("name"), version("old"), version("new")});
    }
    return provenance;
}

JsonObject Provenance::json() const {
    JsonObject json;
    json.names("by", by);
    if (since) json.text("since", since->to_seconds());
    std::vector<JsonObject> changes;
    for (const PackageChange& package : packages) {
        JsonObject& change = changes.emplace_back();
        change.text("action", package.action).name("name", package.name);
        if (!package.before.empty()) change.name("old", package.before);
        if (!package.after.empty()) change.name("new", package.after);
    }
    if (!changes.empty()) json.objects("packages", changes);
    if (!scope.empty()) json.names("scope", scope);
    return json;
}

std::vector<std::string> Provenance::lines() const {
    const std::map<std::string_view, std::string> phrases{
        {"sum", "all that sum found"},
        {"update", "all that update found"},
        {"add-only", "new files and moves"},
        {"copy", "what was copied there"},
        {"name", "what was named"},
        {"review", "what was reviewed"},
        {"packages", "what dpkg's database explains"},
        {"since", "what had changed since " + since.value_or(Timestamp()).to_seconds()},
        {"scope", "a change of scope"},
        {"none", "no finding"}};
    std::vector<std::string> text{"accepted"};
    for (const std::string& word : by) {
        const auto phrase = phrases.find(word);
        text[0] += (&word == by.data() ? " " : ", and ") +
                   (phrase != phrases.end() ? phrase->second : word);
    }
    constexpr std::size_t packages_in_a_line = 8;
    for (std::size_t i = 0; i < packages.size(); ++i) {
        (i % packages_in_a_line == 0 ? text.emplace_back() : text.back() += ", ") +=
            packages[i].text();
    }
    text.insert(text.end(), scope.begin(), scope.end());
    return text;
}

}  // namespace fhash
