#include <fcntl.h>

#include "app/cli/options.hpp"
#include "app/terminal/console.hpp"
#include "app/terminal/password.hpp"

namespace fhash::app {
namespace {

std::string new_password() {
    std::string password = ask_password("Password: ");
    if (password.empty())
        throw Failure("the password is empty; --no-password makes a key without one");
    if (ask_password("The same again: ") != password) throw Failure("the passwords differ");
    return password;
}

class Keygen final : public Command {
public:
    Options options() override {
        return {text("--output", name_), flag("--no-password", no_password_)};
    }

    Exit run(Operands /*operands*/, Console& console) override {
        if (name_.empty()) throw Failure("name the key with -o NAME");
        const std::string secret_path = name_ + ".key";
        const std::string public_path = name_ + ".pub";
        for (const std::string& path : {secret_path, public_path}) {
            const auto status = status_at(AT_FDCWD, path.c_str(), false);
            if (status) throw Failure(path + " exists; a key is never overwritten");
            if (!status.error().is_absence()) throw Failure(path, status.error());
        }
        Output secret_file(secret_path, 0600);
        Output public_file(public_path);
        const SecretKey key = SecretKey::generate();
        secret_file.write(key.file_text(no_password_ ? "" : new_password()));
        public_file.write(key.public_key().file_text());
        public_file.sync();

        const DeferInterrupts until_both_are_in_place;
        secret_file.commit();
        public_file.commit();
        console.set_summary({.counts = {"made the key " + key_id_text(key.public_key().id())},
                             .details = {"Sign with " + secret_path + ", which must stay secret.",
                                         "Verify with " + public_path + "."}});
        return Exit::clean;
    }

private:
    std::string name_;
    bool no_password_ = false;
};

}  // namespace

extern const CommandInfo keygen_command{"keygen", "", "Make a key pair for signing manifests",
                                        R"(  fhash keygen -o archive
  fhash keygen -o /etc/fhash/host --no-password
)",
                                        make_command<Keygen>};

}  // namespace fhash::app
