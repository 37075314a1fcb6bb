import io
import json

import pandas as pd
import pytest

from cdm_core.analysis import results
from cdm_core.engine import convergence, nuts
from tests.support import SAMPLES, sample_files

QUIZ = "item,Add,Take\nQ1,1,0\nQ2,0,1\nQ3,1,1\nQ4,1,0\n"
CLASS = "name,id,Q1,Q2,Q3,Q4\nAna,007,1,1,1,1\nAna,07,1,0,0,0\nNA,3,,,,\n=1+1,4,1,1,0,1\nEd,5,1,,,0\n"


def read(path):
    return pd.read_csv(path, dtype=str, na_filter=False)


@pytest.fixture
def fit_text(cdm, tmp_path):
    def run(answers=CLASS, quiz=QUIZ, *options):
        (tmp_path / "answers.csv").write_text(answers)
        (tmp_path / "quiz.csv").write_text(quiz)
        return cdm(
            "fit", tmp_path / "answers.csv", "--qmatrix", tmp_path / "quiz.csv", "--out", tmp_path / "out", *options
        )

    return run


def test_an_awkward_class_of_five_gets_the_documented_files(fit_text, tmp_path):
    assert fit_text()[0] == 0
    out = tmp_path / "out"
    assert {path.name: ",".join(read(path)) for path in out.glob("*.csv")} == {
        "students.csv": "student,id,Add,Take",
        "profiles.csv": "student,id,profile,probability",
        "skills.csv": "skill,estimate,sd,lower,upper",
        "items.csv": "item,parameter,estimate,sd,lower,upper,rhat,ess_bulk",
        "classes.csv": "class,estimate,sd,lower,upper",
    }
    students = read(out / "students.csv")
    assert students.student.tolist() == ["Ana", "Ana", "NA", "'=1+1", "Ed"]
    assert students.id.tolist() == ["007", "07", "3", "4", "5"]
    assert (students.Add == "").tolist() == [False, False, True, False, False]
    assert (students.Take == "").tolist() == [False, False, True, False, True]
    assert float(students.Take[0]) > 0.8 > 0.5 > float(students.Take[1])
    assert read(out / "classes.csv")["class"].tolist() == ["00", "10", "01", "11"]
    summary = json.loads((out / "summary.json").read_text())
    assert (summary["method"], summary["converged"], summary["prior"]) == ("nuts", True, "pooled")
    assert {"seconds", "max_rhat", "min_ess_bulk", "divergences", "elpd_loo"} <= set(summary)


@pytest.mark.parametrize("method", ["nuts", "ml"])
@pytest.mark.parametrize(
    "answers",
    [
        "name,Q1,Q2,Q3\na,1,0,1\nb,1,0,0\nc,1,0,1\n",
        "name,Q1,Q2,Q3\na,1,1,1\nb,1,1,1\n",
        "name,Q1,Q2,Q3\na,0,0,0\nb,0,0,0\n",
        "name,Q1,Q2,Q3\na,1,,0\nb,0,,0\n",
        "name,Q1,Q2,Q3\na,1,0,1\n",
    ],
    ids=["constant questions", "all right", "all wrong", "unanswered question", "one student"],
)
def test_degenerate_answers_on_a_single_skill_give_a_result(fit_text, tmp_path, answers, method):
    assert fit_text(answers, "item,Add\nQ1,1\nQ2,1\nQ3,1\n", "--method", method)[0] == 0
    assert pd.read_csv(tmp_path / "out" / "students.csv").Add.between(0, 1).all()


@pytest.mark.parametrize(
    ("answers", "quiz", "options", "named"),
    [
        (CLASS.replace("07,1,0,0,0", "07,1,0,7,0"), QUIZ, (), ["answers.csv", "E3", "Q3"]),
        (CLASS, QUIZ.replace("Q3,1,1", "Q3,0,0"), (), ["quiz.csv", "“Q3” has no skill"]),
        (CLASS, "item,Add,Take\nQ1,1,0\nQ2,1,0\nQ3,1,0\nQ4,1,0\n", (), ["quiz.csv", "“Take”"]),
        (CLASS, QUIZ.replace("Q4", "Q9"), (), ["quiz.csv", "Q4", "Q9"]),
        (CLASS, QUIZ, ("--prior", "mild"), ["“mild”", "case-study"]),
        (CLASS, QUIZ, ("--guess", "0", "1"), ["guess"]),
        (CLASS, QUIZ, ("--structure", "hierarchy"), ["prerequisites"]),
        (CLASS, QUIZ, ("--seed", "-1"), ["seed"]),
    ],
)
def test_bad_input_exits_with_status_2_and_names_the_cause(fit_text, tmp_path, answers, quiz, options, named):
    status, _, notes = fit_text(answers, quiz, *options)
    assert status == 2
    assert [word for word in named if word not in notes.splitlines()[-1]] == []
    assert not list(tmp_path.glob("out/*"))


def test_without_a_qmatrix_the_latent_class_models_are_offered(cdm, tmp_path):
    status, _, notes = cdm("fit", SAMPLES / "carcinoma" / "responses.csv", "--out", tmp_path)
    assert status == 2
    assert all(model in notes for model in ("lca", "ordered-lca", "mixed-membership"))


def test_a_fit_that_did_not_converge_exits_with_status_3_and_leaves_no_verdicts(fit_text, tmp_path, monkeypatch):
    fit_text(CLASS, QUIZ, "--method", "ml")
    monkeypatch.setattr(convergence, "MIN_ESS", 10**6)
    monkeypatch.setattr(nuts, "_MOST_DRAWS", nuts.DRAWS)
    status, _, notes = fit_text()
    assert status == 3
    assert "gives no verdicts" in notes
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"summary.json", "diagnostics.csv"}
    assert fit_text()[0] == 3


def test_options_reach_the_model(fit_text, tmp_path):
    (tmp_path / "first.csv").write_text("Prerequisite;Skill\nadd ;TAKE\n")
    options = (
        "--hierarchy",
        tmp_path / "first.csv",
        "--guess",
        "300",
        "700",
        "--concentration",
        "2",
        "--model",
        "dino",
    )
    assert fit_text(CLASS, QUIZ, *options)[0] == 0
    assert read(tmp_path / "out" / "classes.csv")["class"].tolist() == ["00", "10", "11"]
    assert pd.read_csv(tmp_path / "out" / "items.csv").query("parameter == 'guess'").estimate.between(0.29, 0.31).all()


def test_suggested_groups_feed_mixed_membership_and_a_saved_fit_scores(cdm, tmp_path):
    answers = SAMPLES / "three_groups" / "responses.csv"
    (tmp_path / "groups.csv").write_text(cdm("components", answers, "--groups-only")[1])
    options = ("--model", "mixed-membership", "--groups", tmp_path / "groups.csv", "--class-names", "A", "B", "C")
    assert cdm("fit", answers, *options, "--out", tmp_path / "out", "--save", tmp_path / "fit.cdm")[0] == 0
    assert "".join(read(tmp_path / "out" / "profiles.csv").profile) == "A" * 10 + "B" * 10 + "C" * 10
    scored = pd.read_csv(io.StringIO(cdm("score", tmp_path / "fit.cdm", answers, "--population", 1, 1, 0)[1]))
    assert scored["share in C"].iloc[-1] == pytest.approx(0.817, abs=0.015)
    assert (scored["P(C | answers)"] == 0).all()


@pytest.mark.parametrize("model", ["dina", "lcdm", "lca", "mixed-membership"])
def test_simulated_files_can_be_fitted(cdm, tmp_path, model):
    assert cdm("simulate", "--model", model, "--students", 300, "--out", tmp_path)[0] == 0
    extra = {"lca": ("--classes", 3), "mixed-membership": ("--groups", tmp_path / "groups.csv")}
    options = extra.get(model, ("--qmatrix", tmp_path / "qmatrix.csv"))
    assert (
        cdm("fit", tmp_path / "responses.csv", "--model", model, *options, "--method", "ml", "--out", tmp_path / "out")[
            0
        ]
        == 0
    )
    assert list(read(tmp_path / "out" / "students.csv")) == list(read(tmp_path / "true_students.csv"))


def test_classes_prints_a_table_and_a_recommendation(cdm):
    status, table, notes = cdm(
        "classes", SAMPLES / "carcinoma" / "responses.csv", "--most", 3, "--model", "ordered-lca"
    )
    assert status == 0
    assert pd.read_csv(io.StringIO(table)).classes.tolist() == [2, 3]
    assert "Recommended number of classes: 3" in notes


def test_commands_can_share_a_folder_and_a_new_fit_removes_only_its_own_outdated_files(cdm, tmp_path):
    cdm("simulate", "--students", 20, "--out", tmp_path)
    command = ("fit", tmp_path / "responses.csv", "--qmatrix", tmp_path / "qmatrix.csv", "--method", "ml")
    assert cdm(*command, "--reports", "--out", tmp_path)[0] == 0
    assert "Student 20" in (tmp_path / "student_pages.html").read_text("utf-8")
    assert cdm(*command, "--out", tmp_path)[0] == 0
    assert not list(tmp_path.glob("*.html"))
    assert (tmp_path / "true_students.csv").exists()


def test_an_unchanged_fit_is_not_computed_again_and_any_change_is(fit_text, tmp_path, monkeypatch):
    fits, run_fit = [], results.run_fit
    monkeypatch.setattr(results, "run_fit", lambda *arguments: fits.append(1) or run_fit(*arguments))

    def refits(*options, answers=CLASS, quiz=QUIZ):
        fits.clear()
        assert fit_text(answers, quiz, "--method", "ml", *options)[0] == 0
        return bool(fits)

    assert refits()
    assert not refits()
    assert not refits(answers=CLASS.replace(",", ";"))
    for options in (["--seed", 2], ["--model", "dino"], ["--prior", "flat"], ["--blank", "wrong"], ["--reports"]):
        assert refits(*options)
        assert refits()
    for files in ({"answers": CLASS.replace("Ed", "Eve")}, {"quiz": QUIZ.replace("Q4,1,0", "Q4,0,1")}):
        assert refits(**files)
        assert refits()
    assert refits("--refit")
    (tmp_path / "out" / "skills.csv").unlink()
    assert refits()
    saving = ("--save", tmp_path / "fit.cdm")
    assert refits(*saving)
    assert not refits(*saving)
    saving[1].unlink()
    assert refits(*saving)
    monkeypatch.setattr("cdm_core.cli.fit.source_digest", lambda: "a later release")
    assert refits(*saving)


def test_a_second_run_replaces_its_own_files_and_nobody_elses(cdm, tmp_path):
    command = ("fit", *sample_files("class28"), "--method", "ml", "--out", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    assert cdm(*command)[0] == cdm(*command, "--refit")[0] == 0
    (tmp_path / "students.csv").write_text("my own comments")
    status, _, notes = cdm(*command)
    assert status == 2
    assert "students.csv was not written by cdm" in notes
    assert cdm(*command[:-1], tmp_path / "new", "--save", tmp_path / "notes.txt")[0] == 2
    assert (tmp_path / "students.csv").read_text() == "my own comments"
    assert (tmp_path / "notes.txt").read_text() == "mine"
