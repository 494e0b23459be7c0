import crowdui
from crowdui.aggregation.em import converge
from crowdui.aggregation.methods import skill


def halving(value):
    while True:
        value /= 2
        yield value, -value


def test_the_loop_stops_on_the_absolute_change_and_says_whether_it_converged():
    assert converge(halving(8), most=10, tolerance=1.5) == (1, True)
    assert converge(halving(8), most=2, tolerance=1.5) == (2, False)


def test_a_result_says_when_its_fit_was_cut_short(monkeypatch):
    answers, _ = crowdui.simulate(crowdui.optimize(["a", "b"], noise=0.4, family="plain"), items=300)
    answers = answers.drop(columns="design")
    assert crowdui.aggregate(answers).converged
    monkeypatch.setattr(skill, "ROUNDS", 1)
    result = crowdui.aggregate(answers)
    assert not result.converged
    assert "before it converged" in result.summary()
