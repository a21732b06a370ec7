#pragma once

#include "app/cli/options.hpp"
#include "entry/entry_writer.hpp"
#include "sign/keys.hpp"

namespace fhash::app {

/// --sign, for sum, update and convert.
struct SignFlag {
    Option option();
    bool is_given() const { return !path_.empty(); }
    /// NAME.pub beside NAME.key, as keygen writes them; "" if it is not there.
    std::string public_key_path() const;
    /// Asks for the password, if the key has one.
    std::optional<SecretKey> load(const std::vector<std::string>& outputs) const;

private:
    std::string path_;
};

/// Where a list or manifest goes, and in what format: for sum and convert.
struct OutputFlags {
    Options options();
    /// Without --format, a manifest stays one, whatever its name. Throws if -z does not go with it.
    Format format(Format for_lists = Format::gnu) const;

    std::string path = "-";
    bool nul_terminated = false;
    SignFlag sign;

private:
    std::optional<Format> format_;
};

}  // namespace fhash::app
