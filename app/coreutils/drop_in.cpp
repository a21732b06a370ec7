#include "app/coreutils/drop_in.hpp"

#include <clocale>
#include <cstdlib>

#include "app/coreutils/check.hpp"
#include "app/coreutils/checksum_line.hpp"
#include "app/coreutils/named_files.hpp"
#include "base/path.hpp"

namespace fhash::coreutils {
namespace {

void print_sums(const Invocation& invocation, GnuOutput& out) {
    const Algorithm& algorithm =
        invocation.length > 0 ? *blake2b_of_bits(invocation.length) : invocation.algorithm;
    NamedFiles<NamedFile> files(algorithm, out, [&](const NamedFile& file) {
        if (file.result.error) return out.fail_on(file.name, file.result.error->message);
        out.print(checksum_line(invocation, file.name, file.digest()));
    });
    for (const std::string& name : invocation.operands) files.hash(name, algorithm);
    files.finish();
}

void carry_out(const Invocation& invocation, GnuOutput& out) {
    switch (invocation.task) {
        case Task::help: return out.print(help_text(invocation.algorithm));
        case Task::version: return out.print(version_text(invocation.algorithm));
        case Task::sum: return print_sums(invocation, out);
        case Task::check: return check_lists(invocation, out);
    }
}

}  // namespace

const Algorithm* algorithm_of_program(std::string_view path) {
    const std::string_view name = base_name(path);
    if (name == "b2sum") return find_algorithm("blake2b");
    for (const std::string_view ours :
         {"sha256sum", "sha224sum", "sha384sum", "sha512sum", "sha1sum", "md5sum"}) {
        if (name == ours) return find_algorithm(name.substr(0, name.rfind("sum")));
    }
    return nullptr;
}

int run(const Algorithm& algorithm, int argc, char** argv) {
    std::setlocale(LC_CTYPE, "");  // decides which characters of a name a message may show
    const auto invocation = parse_invocation(algorithm, argc, argv);
    if (!invocation) return EXIT_FAILURE;

    GnuOutput out(argv[0], invocation->nul_terminated);
    try {
        carry_out(*invocation, out);
    } catch (const std::bad_alloc&) {
        out.fail("memory exhausted");
    } catch (const std::exception& failure) {
        out.fail(failure.what());
    }
    return out.finish();
}

}  // namespace fhash::coreutils
