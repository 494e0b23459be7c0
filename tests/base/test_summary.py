from crowdui.base.summary import as_html


def test_no_run_of_text_holds_two_dollars_and_users_text_stays_text():
    html = as_html(["It costs $2,064.75 ($2,336.41 at worst). Give `<b>`.", [("<i>", "Cost"), ("a", "$1 to $2")]])
    assert max(run.count("$") for run in html.split("<")) == 1
    assert "<code>&lt;b&gt;</code>" in html and "<i>" not in html
