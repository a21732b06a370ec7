"""A manifest inside a tree is known by its folder, also when its beginning is damaged."""

from harness import fhash, make_tree, rot


def test_copy_does_not_pass_over_it():
    make_tree("card", {"sub/a": "good"})
    fhash("sum", "card/sub", "-o", "card/sub/manifest.json")
    rot("card/sub/a")
    fhash("verify", "card/sub", code=1)
    with open("card/sub/manifest.json", "r+b") as manifest:
        manifest.write(bytes(64))
    assert "manifest.json cannot be used" in fhash("copy", "card", "--to", "disk", code=2).err
