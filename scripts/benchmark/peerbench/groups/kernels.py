"""The SHA-256 kernels against libipsec-mb, OpenSSL and the S-HASH paper's figures."""

from collections.abc import Iterator
from functools import partial

from ..duels import IN_CACHE, IPSEC_MB, WITHOUT_SHANI, WITHOUT_SHANI_OR_AVX, duel
from ..results import Case, at_least
from ..setting import Setting


def cases(setting: Setting) -> Iterator[Case]:
    versus = partial(duel, setting, "sha256")
    lanes = [name for name, width in setting.kernels("sha256").items() if width > 1]
    for working_set in ("16K", IN_CACHE, "2M", "32M"):
        yield Case(
            f"Best kernel, 4 KiB messages, {working_set} set",
            "libipsec-mb's best",
            at_least(1.1) if working_set == IN_CACHE else None,
            partial(versus, lanes, IPSEC_MB, working_set),
        )
    for kernel, isa, target in [
        ("sse2-x4", "sse", None),
        ("avx-x4", "avx", at_least(1.0)),
        ("avx2-x8", "avx2", at_least(1.0)),
        ("avx512-x16", "avx512", at_least(1.0)),
        ("shani-x2", "sse-shani", None),
    ]:
        measure = partial(versus, [kernel], [f"ipsec-mb/{isa}"])
        yield Case(f"`{kernel}`, 4 KiB messages", f"libipsec-mb, {isa}", target, measure)
    for kernel, peer, mask, target in [
        ("shani-x1", "OpenSSL", "", None),
        ("avx2-x1", "OpenSSL, SHA-NI masked", WITHOUT_SHANI, at_least(0.9)),
        ("ssse3-x1", "OpenSSL, SHA-NI masked", WITHOUT_SHANI, at_least(0.9)),
        ("ssse3-x1", "OpenSSL, SHA-NI and AVX masked", WITHOUT_SHANI_OR_AVX, None),
    ]:
        measure = partial(versus, [kernel], ["openssl"], "long", mask)
        yield Case(f"`{kernel}`, one long message", peer, target, measure)
    for serial, in_the_paper in [
        ("portable", "3.42x over scalar code"),
        ("ssse3-x1", "2.24x over a vectorised schedule"),
        ("avx2-x1", "2.24x over a vectorised schedule"),
    ]:
        peer = f"`{serial}` (the paper: {in_the_paper})"
        yield Case("`avx-x4`, 4 KiB messages", peer, None, partial(versus, ["avx-x4"], [serial]))
