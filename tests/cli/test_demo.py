def test_the_demo_scores_three_systems(cli):
    systems = cli("demo", "--format", "json").json["systems"]
    bleu = {system["name"]: system["scores"]["bleu"]["score"] for system in systems}
    assert bleu["fluent"] > bleu["terse"] > bleu["template"] > 0
