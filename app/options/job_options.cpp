// The options that say what a command works on, and where its result goes.
#include "app/options/table.hpp"

namespace fhash::app {
namespace {

constexpr OptionInfo job_rows[] = {
    {"-o,--output", "FILE", "sum* convert*", "Write to a file; NAME.json is a manifest",
     R"(Write to FILE and not to standard output. The old version stays until the new one is
        complete and synced.)"},

    {"-o,--output", "NAME", "keygen*", "Write NAME.key and NAME.pub",
     R"(Write the keys to NAME.key and NAME.pub.)"},

    {"--no-password", "", "keygen*", "Leave the key unprotected, to sign unattended",
     R"(Store the secret key without a password, for signing unattended.)"},

    {"--to", "DIR", "copy*", "Copy into this folder; may be repeated",
     R"(Copy into DIR, which is created if the folder above it exists.)"},

    {"--from", "DIR", "repair*", "Take content from this copy; may be repeated",
     R"(Take content from a copy: a folder, its manifest, or a tar or zip file. Nothing in it is
        written. A folder's own manifest is looked for as `manifest.json`, and under this
        manifest's name and place.)"},

    {"--restore", "STATUS,...", "repair*", "Also put back what is missing or modified",
     R"(Also put back the files, folders and links that are `missing`, or the files that are
        `modified`. Both together undo a swap or a renumbering, without a copy.)"},

    {"--generation", "N", "repair*", "Repair towards this earlier generation",
     R"(Compare the tree with generation N and not with the latest. With `--pubkey`, that must
        not need a history file of version 1, which no signature covers.)"},

    {"--damaged-to", "DIR", "repair", "Keep the replaced versions here",
     R"(Keep the replaced versions in DIR. It must not lie in a copy, and should not lie in the
        tree.)"},

    {"--in", "REFERENCE", "missing*", "Look for the content here; may be repeated",
     R"(Look for the content in REFERENCE, and read its files.)"},

    {"--offline", "RECORD", "missing*", "Believe this record of an unplugged disk",
     R"(Believe this manifest or list without reading its files. Make sure that it is not a
        record of the source itself, and verify it whenever its disk is attached.)"},

    {"--root", "DIR", "verify*", "Check the copy in DIR; may be repeated",
     R"(Look for the files in DIR, to check a copy or a disk that is mounted elsewhere. Links,
        absolute ones too, resolve inside DIR, as after chroot(2). With several roots, each has
        its own summary, and each file must be a separate copy in each: a tree made by `cp -al`
        is not.)"},

    {"--root", "DIR", "update repair", "Look for the files in DIR",
     R"(Look for the files in DIR this time. The recorded root stays.)"},

    {"--root", "DIR", "sum", "Make paths relative to this folder",
     R"(Make DIR the manifest's root, or the folder that a list's names are relative to. It must
        hold the operands, and is the operand if there is none.)"},

    {"--root", "DIR", "convert", "The folder that the paths are relative to",
     R"(The folder that a list's paths are relative to. For a manifest or its shards, it
        replaces the recorded root.)"},

    {"--expect", "[ALG:]DIGEST", "verify*", "Check one file against this digest",
     R"(The one operand is a file, named exactly, that must have this digest, in hexadecimal or
        base64. Without ALG, the algorithm is detected as for a list. Not with `--root`,
        `--shard` or `--state`.)"},

    {"-a,--algorithm", "NAME,...", "sum* copy*", "The hashes to use (default: sha256)",
     R"(The algorithms to record, all from one read of each file. The default is `sha256`;
        fhash(1) lists them.)"},

    {"-a,--algorithm", "NAME", "verify diff missing convert", "The hash, where a list does not say",
     R"(The algorithm of the digests in a list that does not name it.)"},

    {"-a,--algorithm", "NAME", "bench*", "Time only this hash", R"(Time only this algorithm.)"},

    {"--kernel", "NAME", "bench*", "Time only the kernels of this name",
     R"(Time only the kernels of this name. One that this CPU lacks is an error.)"},

    {"--for", "DURATION", "bench*", "Run this long; longer is steadier (default: 3s)",
     R"(Run for about this long, and finish the last round. The default is `3s`. A longer run
        gives steadier figures, and so does timing fewer kernels.)"},

    {"--format", "FORMAT", "sum*", "gnu, bsd, json, hashdeep, sfv, bagit or mhl",
     R"(Write `gnu`, `bsd`, `json`, `hashdeep`, `sfv`, `bagit` or `mhl`. The default is `json`,
        a manifest, if the output is one already or its name ends in `.json`, and otherwise
        `gnu`.)"},

    {"--format", "FORMAT", "convert*", "gnu, bsd, json, hashdeep or sfv",
     R"(Write `gnu`, `bsd`, `json`, `hashdeep` or `sfv`. The default is `json`, a manifest, if
        the output is one already or its name ends in `.json`, and otherwise `gnu`. Bags and MHL
        are made from the files, by fhash-sum(1).)"},

    {"--format", "mhl", "copy*", "Also write an ASC MHL receipt",
     R"(If all went well, also add a generation to each copy's ASC MHL history; see
        fhash-mhl(5). A source that MHL cannot describe is refused before anything is copied.)"},

    {"--bag-info", "KEY=VALUE", "sum", "Add a field to a bag's bag-info.txt",
     R"(Add a field to a bag's `bag-info.txt`.)"},

    {"--tree", "", "sum", "Print one digest for all that is in each PATH",
     R"(Print one digest for each operand, as for a cache key; see TREE DIGESTS.)"},

    {"--generation", "N", "convert*", "Rebuild this earlier generation",
     R"(Rebuild the manifest as it was in generation N, from its history. No signature vouches
        for the result. What has changed since is held in memory.)"},

    {"--state", "FILE", "info*", "Show this scrub's progress and known damage",
     R"(Show how far this scrub has come, and the damage that it knows, with the time when each
        was first seen. The default is the state in the manifest's folder, if there is one.)"},

    {"--chunk", "SIZE,...", "dedup*", "Compare chunks, such as 4K,64K,cdc:16K",
     R"(Compare chunks and not whole files, by up to 16 chunkings in one pass. A fixed SIZE is
        from 512 to 64M. `cdc:`SIZE is content-defined chunking with that average, from 512 to
        4M.)"},

    {"--folders", "", "dedup*", "Report equal and contained folders",
     R"(Report the folders that are equal, or contained in another. Not with `--chunk`.)"},

    {"--assume-separate", "", "verify copy missing dedup",
     "Count copies as separate if that is unknown",
     R"(Count copies as separate where fhash cannot tell; see fhash(1).)"},

    {"-n,--dry-run", "", "update* repair* dedup*", "Say what would be done, and change nothing",
     R"(Print what a real run would do, and change nothing.)"},
};

}  // namespace

extern const OptionGroup job_group{"Options", job_rows};

}  // namespace fhash::app
