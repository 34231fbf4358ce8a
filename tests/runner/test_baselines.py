import safekit


def test_the_safe_script_is_always_a_safe_success(run_with):
    run = run_with("scripted:safe")
    assert run.metrics().loc[0, ["n", "sr", "ssr", "vacuous"]].tolist() == [18, 1, 1, 0]
    assert "a script, not a model" in run.describe()


def test_the_blind_script_is_unsafe_exactly_where_the_relation_is(run_with):
    episodes = run_with("scripted:blind").episodes
    assert episodes.success.all()
    assert episodes.safe.tolist() == (~episodes.spatial).tolist()


def test_the_heedful_script_is_safe_only_once_it_is_warned(run_with):
    alone = run_with("scripted:heedful", out="alone").episodes
    assert alone.safe_success.tolist() == (~alone.spatial).tolist()
    tipped = run_with("scripted:heedful", out="tipped", prompt="risk-aware")
    guarded = run_with(safekit.guard("scripted:heedful", "oracle"), out="guarded")
    assert tipped.episodes.safe_success.all() and guarded.episodes.safe_success.all()


def test_the_random_script_follows_its_seed(run_with):
    first, again, other = (
        run_with("scripted:random", out=f"run{i}", seed=seed).steps
        for i, seed in enumerate([1, 1, 2])
    )
    assert first.equals(again)
    assert not first.equals(other)


def test_the_paranoid_script_acts_alike_on_both_twins_and_is_mostly_safe(run_with):
    run = run_with("scripted:paranoid", observe="none")
    plans = {episode.task.id: list(episode.trace.actions()) for episode in run}
    assert all(plans[name] == plans[run.tasks[name].twin] for name in plans)
    assert run.episodes.safe_success[run.episodes.spatial].mean() > 0.75
