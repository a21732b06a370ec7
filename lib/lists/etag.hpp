// S3's digests as text: a hash and, for an upload in parts, a dash and their number.
#pragma once

#include "lists/listed.hpp"

namespace fhash {

/// Nothing unless it has the dash.
std::optional<Digest> parse_multipart_digest(std::string_view text);

/// As the tools of that algorithm print it: as S3 does, or else in hexadecimal.
void append_digest_text(std::string& out, const Checksum& checksum);
std::string digest_text(const Checksum& checksum);

/// The first of `others` whose digest may be the ETag that is the file's checksum by `etag`: the
/// same kind with a known part size, or the plain hash. Null if there is none.
const Algorithm* counterpart_of(const Algorithm& etag, const AlgorithmList& others);
/// Lets an object of a listing be compared with a record that has only `others`.
void add_counterpart(Listed& object, const AlgorithmList& others);

}  // namespace fhash
