from benchmarks import slots, vary_time


def test_a_wrong_place_counts_against_the_finder():
    (truth,) = slots.from_shape_case("Tom has ⟨14⟩ pens, 9 cups and x^⟨2⟩.")
    counts = slots.count(truth)
    assert (counts["true"], counts["found"], counts["missed"], counts["extra"]) == (2, 2, 1, 1)


def test_the_finder_gets_every_tuning_shape_case():
    counts = [slots.count(truth) for truth in slots.truths(None, "tuning")]
    assert len(counts) > 20 and not any(own["missed"] or own["extra"] for own in counts)


def test_the_time_of_vary_is_reported(capsys):
    vary_time.main(["--limit", "1"])
    assert "`vary`, 80 variants of 200 words" in capsys.readouterr().out
