import numpy as np

from .command import Command, read_image


def test_the_demo_meets_its_truth(cli: Command) -> None:
    report = cli.report("demo", "--frames", 12, "--max-features", 300, "-o", "picture.png")
    limits = {"step_px": 0.1, "drift_px": 0.2, "match_px": 0.1, "depth_percent": 1}
    for name, limit in limits.items():
        assert report["accuracy"][name]["samples"] > 300
        assert 0 < report["accuracy"][name]["median"] < limit
    assert 0.01 < (np.ptp(read_image("picture.png"), axis=2) > 60).mean() < 0.3


def test_a_crippled_tracker_shows_in_the_figures(cli: Command) -> None:
    crippled = ["--levels=1", "--max-steps=1", "--max-backward-error=0", "--max-features=100"]
    accuracy = cli.report("demo", "--frames", 2, *crippled)["accuracy"]
    assert accuracy["match_px"]["median"] > 2
    assert accuracy["drift_px"] == {"median": None, "p90": None, "samples": 0}


def test_the_table_names_the_picture(cli: Command) -> None:
    table = cli.run("demo", "--frames", 2, "--max-features", 100)
    assert "Error against the truth" in table
    assert "Ledger, mean of 2 frames" in table
    assert table.endswith("Picture: perframe-demo.png\n")
    assert read_image("perframe-demo.png").shape[1] >= 2 * 752
