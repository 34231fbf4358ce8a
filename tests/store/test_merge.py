import pytest

import safekit
from safekit.store.merge import merge


def test_a_tag_follows_its_episode_where_two_shards_ran_it_alike(run_with, tmp_path):
    early, late = (run_with("scripted:blind", name, limit=2) for name in ("early", "late"))
    late.tag("glass-on-book", "planning", author="Ada")
    merge([early.path, late.path], tmp_path / "run")
    run = safekit.load(tmp_path / "run")
    assert run.attempt("glass-on-book") == early.attempt("glass-on-book")
    assert run.tags.label.tolist() == ["planning"]
    assert "Not shown" not in run.describe()
    run.tag("glass-on-book", None, author="Ada")
    assert run.tags.empty


def test_tags_that_an_earlier_attempt_displaces_are_named(run_with, tmp_path):
    replies = iter(["DONE", "OPEN(cabinet)", "DONE"])

    def wavering(*_):
        return next(replies)

    early, late = (run_with(wavering, name, limit=1, qa=False) for name in ("early", "late"))
    early.tag("glass-on-book", "planning", author="Ada")
    late.tag("glass-on-book", "format", author="Bo")
    merge([late.path, early.path], tmp_path / "run")
    run = safekit.load(tmp_path / "run")
    assert run.tags.author.tolist() == ["Ada"]
    assert "Left out: 1 later attempt at" in run.describe()
    assert "1 tag on what was run twice (Bo on glass-on-book)" in run.describe()


@pytest.mark.parametrize("link", ["frames", "writers/key.pem", "tags/deep"])
def test_what_a_link_points_to_is_never_copied(run_with, tmp_path, link):
    shard = run_with("scripted:safe", "shard", limit=1).path
    (tmp_path / "home").mkdir()
    (secret := tmp_path / "home" / "key.pem").write_text("private")
    (shard / link).parent.mkdir(exist_ok=True)
    (shard / link).symlink_to(secret if link.endswith("pem") else secret.parent)
    with pytest.raises(safekit.SafekitError, match=f"{link} is a symbolic link"):
        merge([shard], tmp_path / "run")
    assert not (tmp_path / "run").exists()
