"""verify with other tools' checksum lists."""

import hashlib
import os
import unicodedata
from pathlib import Path

import pytest

from harness import fhash, make_tree, needs, rot, run, unprivileged, unsanitized, write

FILES = {"a.txt": "one", "b c (1),x.txt": "two", "sub/d.txt": "three"}
ALL_OK = dict.fromkeys(FILES, "ok")
AWKWARD = [b"a\nb\nc\n", b"cr\r", b" lead", b"*star", b"back\\slash", b"\xff\xfe", b"x) = y", b"#"]


def digest(content, algorithm="sha256"):
    return hashlib.new(algorithm, content.encode()).hexdigest()


def lines(form="{hex}  {name}\n", algorithm="sha256", files=FILES):
    return "".join(
        form.format(hex=digest(content, algorithm), name=name, win=name.replace("/", "\\"))
        for name, content in files.items()
    )


def verify(*arguments, **options):
    return fhash("verify", "--json", "-v", *arguments, **options)


def clear_signed(body):
    return (
        f"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n{body}"
        "-----BEGIN PGP SIGNATURE-----\n\niQEzBAEB\n=abcd\n-----END PGP SIGNATURE-----\n"
    )


@pytest.fixture(autouse=True)
def tree(in_a_folder_of_its_own):
    make_tree(".", FILES)


SAVED = {
    "clean": lines(),
    "binary marker": lines("{hex} *{name}\n"),
    "reversed": lines("{hex} {name}\n"),
    "tab": lines("{hex}\t{name}\n"),
    "indented": lines("  {hex}  {name}\n"),
    "crlf": lines("{hex}  {name}\r\n"),
    "cr": lines("{hex}  {name}\r"),
    "bom": "\ufeff" + lines(),
    "joined boms": lines("\ufeff{hex}  {name}\n"),
    "utf-16": lines("{hex}  {name}\r\n").encode("utf-16"),
    "utf-16 unmarked": lines().encode("utf-16-be"),
    "upper case": "".join(f"{digest(text).upper()}  {name}\n" for name, text in FILES.items()),
    "comments": lines("# about {name}\n\n \n{hex}  {name}\n"),
    "no last newline": lines()[:-1],
    "trailing blanks": lines("{hex}  {name} \t\n"),
    "spreadsheet": "path;Size; HASH;\n" + lines('"{name}";3;{hex};\n') + ";;;\n",
    "tagged": lines("SHA512 ({name}) = {hex}\n", "sha512"),
    "two algorithms": "".join(
        f"MD5 ({name}) = {digest(text, 'md5')}\nSHA1({name})= {digest(text, 'sha1')}\n"
        for name, text in FILES.items()
    ),
    "clear-signed": clear_signed(lines("- {hex}  {name}\n")),
    "certutil": lines(
        "SHA256 hash of {name}:\r\n{hex}\r\nCertUtil: -hashfile command completed successfully.\r\n"
    ),
    "old certutil": "".join(
        f"SHA1 hash of file {name}:\n{bytes.fromhex(digest(text, 'sha1')).hex(' ')}\n"
        for name, text in FILES.items()
    ),
}
FROM_WINDOWS = {
    "relative": lines("{hex} *{win}\r\n"),
    "table": (
        "\r\nAlgorithm       Hash       Path\r\n---------       ----       ----\r\n"
        + lines("SHA256          {hex}       C:\\Users\\me\\{win}      \r\n")
    ).encode("utf-16"),
    "list": lines("\nAlgorithm : MD5\nHash      : {hex}\nPath      : D:\\x\\{win}\n", "md5"),
    "wrapped list": lines("Hash : {hex}\nPath : \\\\host\\sha\n       re\\{win}\n\n"),
    "csv": '#TYPE FileHash\n"Algorithm","Hash","Path"\n' + lines('"SHA256","{hex}","C:\\{win}"\n'),
}


@pytest.mark.parametrize("kind", SAVED)
def test_a_list_as_people_save_it_equals_the_clean_one(kind):
    write("list", SAVED[kind])
    for result in verify("list"), verify("-", stdin=Path("list").read_bytes()):
        assert {path.rstrip(): status for path, status in result.verdicts.items()} == ALL_OK
    rot("a.txt")
    os.remove("b c (1),x.txt")
    result = verify("list", code=1)
    assert [line.get("status") for line in result.json_lines] == ["modified", "missing", "ok", None]


@pytest.mark.parametrize("kind", FROM_WINDOWS)
def test_paths_from_windows(kind):
    write("list", FROM_WINDOWS[kind])
    result = verify("list")
    assert list(result.verdicts.values()) == ["ok"] * 3
    assert "is taken for 'sub/d.txt'" in result.err
    os.rename("sub/d.txt", "d.txt")
    assert list(verify("list", code=1).verdicts.values()) == ["ok", "ok", "missing"]


def test_a_path_that_powershell_shortened_is_an_error():
    write("list", f"Algorithm Hash Path\nSHA256 {digest('one')} C:\\Users\\a...\n")
    assert "line 2: PowerShell has shortened" in verify("list", code=2).err


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(command.split(), marks=needs(command.split()[0]), id=command)
        for command in [
            "sha256sum",
            "md5sum -b",
            "sha512sum --tag",
            "sha1sum -z",
            "rhash --sha256",
            "rhash --bsd --md5 --sha3-256 --ripemd160",
            "openssl dgst -sha256",
            "openssl dgst -sha512-256",
            "openssl dgst -r -sha384",
            "hashdeep -l",
            "hashdeep -c md5,tiger,sha1",
        ]
    ],
)
def test_lists_of_real_tools(command):
    write("list", run(*command, *FILES).out)
    assert list(verify("list").verdicts.values()) == ["ok"] * 3
    rot("sub/d.txt")
    assert sorted(verify("list", code=1).verdicts.values()) == ["modified", "ok", "ok"]


@pytest.mark.parametrize("options", ["", "--format bsd", "-z", "--format bsd -z", "-a fsverity"])
@pytest.mark.parametrize("count", [1, len(AWKWARD)])
def test_whatever_sum_writes_is_read_back(options, count):
    names = AWKWARD[:count]
    make_tree(".", {name: name for name in names})
    fhash("sum", *options.split(), "-o", "list", *names)
    assert verify("list").json_lines[-1]["summary"]["ok"] == count


def test_every_tag_is_read_back():
    names = [row["name"] for row in fhash("info", "--json").json["algorithms"]]
    text = b"".join(fhash("sum", "-a", name, "--format", "bsd", "a.txt").out for name in names)
    assert verify("-", stdin=text).verdicts == {"a.txt": "ok"}
    write("list", text.replace(digest("one", "sha1").encode(), b"0" * 40))
    assert verify("list", code=1).verdicts == {"a.txt": "modified"}


def test_a_dash_in_a_list_is_standard_input():
    write("list", fhash("sum", stdin=b"piped").out)
    assert verify("list", stdin=b"piped").verdicts == {"-": "ok"}
    assert verify("list", stdin=b"other", code=1).verdicts == {"-": "modified"}


def test_the_algorithm_of_untagged_lines():
    for name in ["list", "SHA3-256SUMS", "sha256.txt"]:
        write(name, lines(algorithm="sha3_256"))
    assert "are sha3-256, not sha256" in verify("list").err
    assert verify("SHA3-256SUMS").verdicts == ALL_OK
    assert verify("sha256.txt", "-a", "sha3-256").verdicts == ALL_OK
    assert "length of a digest of sha512" in verify("list", "-a", "sha512", code=2).err
    write("list", lines(algorithm="blake2s"))
    assert "taken for sha256" in verify("list", code=1).err


@pytest.mark.parametrize(
    ("text", "times"),
    [("", 1), ("# only this\n", 1), ("junk\n", 500), ("\0", 99), ("x", 5_000_000)],
)
def test_a_list_without_checksums_fails_and_the_next_is_checked(text, times):
    write("bad", text * times)
    write("good", lines())
    result = verify("bad", "absent", "good", code=2)
    assert result.verdicts == ALL_OK
    assert "bad: " in result.err and "absent: " in result.err
    assert len(result.err.splitlines()) < 120


@pytest.mark.parametrize(
    "line",
    [
        "junk",
        f"{digest('one')[:-2]}  a.txt",
        f"\\{digest('one')}  a\\.txt",
        f"{digest('one')}  a.txt\0\0x",
        f"SHA1 (a.txt) = {digest('one')}",
        f"BLAKE2s-256 (a.txt) = {digest('one')}",
        f"SHA256 () = {digest('one')}",
        "SHA256 hash of a.txt:",
        "Algorithm : SHA256",
        digest("one"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_checked(line):
    write("list", f"# first\n{line}\n{lines()}")
    result = verify("list", code=2)
    assert result.verdicts == ALL_OK
    assert "list: line 2: " in result.err


@pytest.mark.parametrize("form", ["{hex}  {name}\n", "MD5 ({name}) = {hex}\n"])
def test_a_list_cut_inside_a_line(form):
    text = lines(form, "md5")
    for end in range(text.rindex("\n", 0, -1) + 2, len(text) - 1):
        result = verify("-", "--ignore", "missing", stdin=text[:end].encode(), code=2)
        assert "line 3: " in result.err


def test_each_input_must_verify_something():
    write("good", lines())
    write("gone", lines(files={"gone.txt": ""}))
    verify("good", "gone", code=1)
    result = verify("good", "gone", "good", "--ignore", "missing", code=2)
    assert "gone: nothing was verified" in result.err


def test_only_the_body_of_a_clear_signed_list_counts():
    outside = f"{digest('forged')}  a.txt\n"
    write("list", outside + clear_signed(lines()) + outside)
    result = verify("list")
    assert result.verdicts == ALL_OK
    assert "signature is not checked" in result.err and "2 lines outside" in result.err
    write("list", clear_signed(lines()).partition("-----BEGIN PGP SIGNATURE")[0])
    assert "cut short" in verify("list", code=2).err


def test_a_lone_digest_is_about_the_file_beside_it():
    write("sub/a.txt", "another")
    write("sub/a.txt.sha256", digest("another").upper())
    assert verify("sub/a.txt.sha256").verdicts == {"a.txt": "ok"}
    write("sub/a.txt.sha256", digest("another", "md5"))
    verify("sub/a.txt.sha256", code=2)


@pytest.mark.parametrize(("listed", "stored"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_unicode_normalisation(listed, stored):
    listed, stored = (unicodedata.normalize(form, "é/x/ü") for form in (listed, stored))
    write(stored, "same")
    write("list", lines(files={listed: "same"}))
    assert "normalisation" in verify("list").err
    write(listed, "the exact name wins")
    assert verify("list", code=1).verdicts == {listed: "modified"}


def test_a_lost_file_whose_name_ends_in_a_space_is_not_its_namesake():
    write("list", lines(files={"a.txt": "one", "a.txt ": "one"}))
    assert verify("list", code=1).verdicts == {"a.txt": "ok", "a.txt ": "missing"}


def test_two_equivalent_names_match_neither():
    make_tree(".", {"\u00e9\u00e9": "same", "e\u0301\u00e9": "same"})
    write("list", lines(files={"e\u0301e\u0301": "same"}))
    assert list(verify("list", code=1).verdicts.values()) == ["missing"]


def test_which_folder_is_checked():
    here = Path.cwd()
    make_tree("copy", FILES)
    write("copy/list", lines())
    rot("copy/a.txt")
    assert f"OK: 3 files checked in {here}\n" in verify("copy/list").err
    assert f" 2 ok in {here}/copy\n" in verify("copy/list", "--root", "copy", code=1).err
    assert f" 2 ok in {here}/copy\n" in verify("../copy/list", cwd="sub", code=1).err
    assert "is its disk mounted" in verify("copy/list", "--root", "absent", code=2).err


def test_root_holds_absolute_paths_too():
    write("list", lines(f"{{hex}}  {Path.cwd()}/{{name}}\n"))
    verify("list", "--root", ".")
    os.mkdir("copy")
    assert set(verify("list", "--root", "copy", code=1).verdicts.values()) == {"missing"}
    make_tree(f"copy{Path.cwd()}", FILES)
    verify("list", "--root", "copy")


def test_what_is_no_readable_file():
    write("list", lines())
    os.remove("a.txt")
    os.mkfifo("a.txt")
    os.chmod("sub/d.txt", 0)
    result = unprivileged("verify", "list", "--json", code=2, timeout=20)
    assert result.verdicts == {"a.txt": "modified", "sub/d.txt": "unreadable"}


def test_fail_fast_stops_across_inputs():
    write("list", lines())
    fhash("sum", "sub", "-o", "m.json")
    rot("a.txt")
    assert verify("list", "m.json", "list", "--fail-fast", code=1).verdicts == {"a.txt": "modified"}


def test_signed_lists_among_other_inputs():
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "a.txt", "-o", "signed", "--sign", "k.key")
    fhash("sum", "sub", "-o", "m.json", "--sign", "k.key")
    write("unsigned", lines())
    result = verify("unsigned", "signed", "m.json", "--pubkey", "k.pub", code=3)
    assert list(result.verdicts) == ["a.txt", "d.txt"]
    assert verify("signed", "--min-generation", "1", code=3).verdicts == {}


def test_a_full_disk_ends_the_run():
    write("list", lines(files={f"gone{n}": "" for n in range(9000)}))
    with open("/dev/full", "wb") as full:
        assert "cannot write" in fhash("verify", "list", "list", stdout=full, code=2).err


@unsanitized
@needs("prlimit")
def test_many_dpkg_lists_with_few_descriptors():
    names = [f"lib/unit\\x2d{n}" for n in range(300)]
    make_tree("root", {name: name for name in names})
    lists = [
        write(f"libmd4c{n}.md5sums", lines(algorithm="md5", files={name: name}))
        for n, name in enumerate(names)
    ]
    result = verify(*lists, "--root", "root", under=("prlimit", "--nofile=20"))
    assert list(result.verdicts.items()) == [(name, "ok") for name in names]
