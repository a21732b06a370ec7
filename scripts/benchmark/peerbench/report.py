"""The results as Markdown, and their place in a page."""

from collections.abc import Iterable, Sequence

from .results import GroupResult, Row

BEGIN = "<!-- benchmark results: begin (written by scripts/benchmark/run --write) -->"
END = "<!-- benchmark results: end -->"

# The rows that answer "how fast?", by their work and peer. They stand first, and only there.
HEADLINES = {
    ("`large`", "best peer"): "`sum` of big files (`large`)",
    ("`/usr/lib`", "best peer"): "`sum` of `/usr/lib`",
    ("`diverse`", "best peer"): "`sum` of a small mixed tree (`diverse`)",
    ("`small`", "best peer"): "`sum` of small files (`small`)",
    ("`one`", "best peer"): "`sum` of one file (`one`)",
    ("`verify` of a manifest of `one`", "`rhash -c` on a list"): "`verify` of one file (`one`)",
    ("`large`, `-a blake3`", "b3sum on all cores"): "`sum -a blake3` of `large`",
    ("`sum`", "`xargs -P64 rhash`"): "`sum` of small files, 1 ms away",
    ("`verify` of a manifest of `small`", "`rhash -c` on a list"): "`verify` of `small`",
    ("`update` of that manifest, nothing changed", "`find -printf '%s %T@'`"): "Idle `update`",
    ("`sum --parity 2%` of `large`", "`sum`"): "`sum --parity 2%` of `large`",
    ("`dups`, whole files", "the faster of jdupes and fclones"): "`dedup` of `dups`",
}
HEADS = ("work", "against", "target", "measured", "result", "details")


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines
    )


def cells(row: Row) -> list[str]:
    verdict = "**not met**" if row.verdict == "not met" else row.verdict
    detail = " ".join(row.detail.split())
    return [row.work, row.peer, str(row.target or ""), row.measured, verdict, detail]


def tally(groups: Sequence[GroupResult]) -> str:
    verdicts = [row.verdict for group in groups for row in group.rows if row.target]
    met, missed, unknown = (verdicts.count(verdict) for verdict in ("met", "not met", ""))
    return f"Of {len(verdicts)} targets: {met} met, {missed} not met, {unknown} not measured."


def markdown(groups: Sequence[GroupResult]) -> str:
    machine = groups[0].machine
    rows = {(row.work, row.peer): row for group in groups for row in group.rows}
    headlines = [[work, *cells(rows[key])[1:]] for key, work in HEADLINES.items() if key in rows]
    parts = [
        "## How fast?\n",
        table(HEADS, headlines),
        "![fhash against other tools on warm file trees](performance.svg)\n",
        "## The other results\n",
        "### The machine\n",
        "".join(f"- {key}: {value}\n" for key, value in machine.items()),
        tally(groups) + "\n",
    ]
    for group in groups:
        parts.append(f"### {group.title}\n")
        differences = [f"{k}: {v}" for k, v in group.machine.items() if machine.get(k) != v]
        if differences:
            parts.append(f"Measured with another set-up. {'; '.join(differences)}.\n")
        rest = (row for row in group.rows if (row.work, row.peer) not in HEADLINES)
        parts.append(table(HEADS, map(cells, rest)))
    return "\n".join(parts)


def splice(page: str, results: str) -> str:
    """`page` with `results` in place of what stood between its markers."""
    before, begin, rest = page.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not (begin and end):
        raise ValueError(f"the page needs the lines {BEGIN} and {END}")
    return f"{before}{BEGIN}\n\n{results}\n{END}{after}"
